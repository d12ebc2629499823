#include "runtime/load/preview/preview.h"
#include "tests/support/suite.h"
#include "tests/ui/support/grid_gestures.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/grid/preview_grid.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {

/// What a form writes from today's first rows must hold for the later ones, and for the next file.
class LaterRowsTest : public QObject {
    Q_OBJECT

private slots:
    void aSplitCountsThePiecesOfEveryRow();
    void anExpansionOffersEveryFieldAndRefusesNewOnes_data();
    void anExpansionOffersEveryFieldAndRefusesNewOnes();
    void anExpansionOfFilesOrOfAMergeRefusesNewColumns_data();
    void anExpansionOfFilesOrOfAMergeRefusesNewColumns();
    void anEndlessSearchForNamesCanBeSkipped();
    void aSearchedFilterKeepsLaterMatches();
    void thePreviewSaysThatColumnsWereDropped();
};

namespace {

using namespace test;
using Part = ColumnHeader::Part;

constexpr int timeoutMs = 20'000;

/// A window on one query, Q, which starts with `source`.
class QueryWindow : public TestWindow {
public:
    QueryWindow(const TestWorkspace& workspace, const QString& source)
        : TestWindow(workspace.addDataflow("D", ("shared Q = let Source = " + source + " in Source;").toUtf8())),
          folder_(workspace.path("D.Dataflow")), source_(source) {
        rowsShown(*this);
    }

    /// The rows of `m`, in which Step is the selected one and reads the files as they are now, or else the failure.
    QString result(const QString& m) const {
        try {
            return tableText(Previewer().preview(QueryStep{with(m), "Q", {}}, profiledRows, {}));
        } catch (const Failure& failure) {
            return failure.message();
        }
    }

    bool folds() const { return Previewer().explain(with("Step"), "Q", {}).at(1).mode == StepExplanation::Mode::Folds; }

    void reopen(const QString& step) const {
        clickRow("Applied steps", step);
        const auto* steps = visible<QAbstractItemView>("Applied steps");
        QTest::mouseDClick(steps->viewport(), Qt::LeftButton, {}, steps->visualRect(steps->currentIndex()).center());
    }

private:
    Dataflow with(const QString& m) const {
        const QString mashup = "section Section1; shared Q = let Source = " + source_ +
                               ", Step = " + visible<CodeEditor>()->text() + ", Result = " + m + " in Result;";
        return Dataflow::fromFiles(folder_, {.mashup = mashup.toUtf8(), .metadata = "{}"});
    }

    QString folder_;
    QString source_;
};

const QString csv = R"(Table.PromoteHeaders(Csv.Document(File.Contents("a.csv"))))";

} // namespace

void LaterRowsTest::aSplitCountsThePiecesOfEveryRow() {
    const TestWorkspace workspace;
    const QByteArray rows = "t\n" + QByteArray("a-b\n").repeated(30'000) + "c-d-e-f\n";
    workspace.write("a.csv", rows);
    const QueryWindow window(workspace, csv);
    chooseForColumn(window, "t", {"Split", "Split by delimiter"});
    QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("The longest row has 4 pieces"), timeoutMs);
    window.click("OK");
    QCOMPARE(window.result("Table.LastN(Step, 1)"), "t.1 t.2 t.3 t.4 / c d e f");
    QVERIFY(window.folds());
    workspace.write("a.csv", rows + "1-2-3-4-5\n");
    QVERIFY(window.result("Table.Last(Step)[t.1]").contains("a value of 't' has 5 pieces, and the split makes 4"));
}

void LaterRowsTest::anExpansionOffersEveryFieldAndRefusesNewOnes_data() {
    QTest::addColumn<QString>("source");
    QTest::addColumn<bool>("folds");
    const QString list = R"(Table.FromList(Json.Document(File.Contents("a.json")), Splitter.SplitByNothing(), {"r"}))";
    QTest::newRow("a JSON list") << list << true;
    QTest::newRow("other records") << R"(#table({"r"}, {{null}, {error "no"}}) & )" + list << false;
}

void LaterRowsTest::anExpansionOffersEveryFieldAndRefusesNewOnes() {
    const QFETCH(QString, source);
    const TestWorkspace workspace;
    const QByteArray first = '[' + QByteArray(R"({"a": 1, "b": 2},)").repeated(30'000);
    workspace.write("a.json", first + R"({"a": 3, "late": 4}])");
    const QueryWindow window(workspace, source);
    clickHeading(window, "r", Part::Button);
    window.clickRow("Columns to expand", "b");
    window.click("OK");
    QCOMPARE(window.result("Table.LastN(Step, 1)"), "a late / 3 4");
    QTEST(window.folds(), "folds");

    rowsShown(window);
    workspace.write("a.json", first + R"({"a": 3, "later": 5}])");
    QVERIFY(window.result("Table.LastN(Step, 1)").contains("r has the new field 'later'"));
    window.reopen("Expanded r");
    window.click("OK");
    QCOMPARE(window.result("Table.LastN(Step, 1)"), "a late later / 3 null 5");
}

void LaterRowsTest::anExpansionOfFilesOrOfAMergeRefusesNewColumns_data() {
    QTest::addColumn<QString>("source");
    QTest::newRow("files")
        << R"(Table.AddColumn(Folder.Files("in"), "c", each Table.PromoteHeaders(Csv.Document([Content])))[[c]])";
    QTest::newRow("merge") << R"(Table.NestedJoin(#table(type table [j = text], {{"1"}}), "j",
        Table.PromoteHeaders(Csv.Document(File.Contents("in/b.csv"))), "k", "c"))";
}

void LaterRowsTest::anExpansionOfFilesOrOfAMergeRefusesNewColumns() {
    const QFETCH(QString, source);
    const TestWorkspace workspace;
    workspace.write("in/a.csv", "k\n0\n");
    workspace.write("in/b.csv", "k,v\n1,x\n");
    const QueryWindow window(workspace, source);
    clickHeading(window, "c", Part::Button);
    window.click("OK");
    QCOMPARE(window.result("Table.LastN(Step[[k], [v]], 1)"), "k v / 1 x");
    QVERIFY(window.folds());
    workspace.write("in/b.csv", "k,v,w\n1,x,y\n");
    QVERIFY(window.result("Step").contains("c has the new column 'w'"));
}

void LaterRowsTest::anEndlessSearchForNamesCanBeSkipped() {
    const TestWorkspace workspace;
    const QueryWindow window(workspace, R"(Table.FromList(List.Generate(() => 0, each true, each _ + 1, each [n = _]),
        Splitter.SplitByNothing(), {"r"}))");
    clickHeading(window, "r", Part::Button);
    window.click("Use the first rows");
    window.click("OK");
    QVERIFY(rowsShown(window).startsWith("n / 0 / 1 / 2"));
}

void LaterRowsTest::aSearchedFilterKeepsLaterMatches() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "t,n\nmilk,15\nmilky way,2\n" + QByteArray("tea,3\n").repeated(2000) + "Oat Milk,150\n");
    const QueryWindow window(workspace, "Table.TransformColumnTypes(" + csv + R"(, {"n", Int64.Type}))");
    clickHeading(window, "t", Part::Button);
    window.fill("Search", "milk");
    window.clickRow("Values", "milky way");
    window.click("OK");
    QCOMPARE(rowsShown(window), "t n / milk 15 / Oat Milk 150");

    window.click("Undo");
    clickHeading(window, "n", Part::Button);
    window.fill("Search", "15");
    window.click("OK");
    QCOMPARE(rowsShown(window), "t n / milk 15 / Oat Milk 150");
}

void LaterRowsTest::thePreviewSaysThatColumnsWereDropped() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "1,2,3\n4,5,6,7\n");
    const QueryWindow window(workspace, R"(Csv.Document(File.Contents("a.csv"), [Columns = 3]))");
    QCOMPARE(rowsShown(window), "Column1 Column2 Column3 / 1 2 3 / 4 5 6");
    QVERIFY(window.labels().contains("has 4, and the query reads 3"));
}

const bool laterRowsRegistered = registerSuite<LaterRowsTest>();

} // namespace millrace::ui

#include "later_rows_test.moc"
