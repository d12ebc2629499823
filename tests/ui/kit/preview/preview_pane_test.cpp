#include "ui/kit/preview/preview_pane.h"

#include "runtime/load/refresh/refresh.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/grid/preview_grid.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {

// Declared first, because moc loses its way in raw strings.
class PreviewPaneTest : public QObject {
    Q_OBJECT

private slots:
    void scrollingReadsMoreRowsAndKeepsTheSelection();
    void aWideTableStartsWithFewerRows();
    void theProfileFollowsTheSelectedColumn();
    void theProfileCoversTheWholeDataSetOnRequest();
    void anEndlessProfileCanBeStopped();
    void aLongTextIsShownInFull();
    void anErrorCellLeadsToItsCause();
    void aNestedTableOpensAndDrillsDown();
    void aDetailNeverHidesItsCell();
    void aStoredTableOpensInTheSameGrid();
};

namespace {

using test::TestWindow;
using test::TestWorkspace;

constexpr auto counting = R"m(shared Q = let Source = Table.FromRows(
    List.Transform({1..2500}, each {_, if _ > 2400 then null else if Number.Mod(_, 4) = 0 then "fourth" else "other"}),
    {"N", "Kind"}), Last = Source in Last;)m";

/// A window that has shown the first query of `members`.
class PreviewWindow : private TestWorkspace, public TestWindow {
public:
    explicit PreviewWindow(const QByteArray& members) : TestWindow(addDataflow("D", members)) {
        if (!QTest::qWaitFor([this] { return visible<PreviewPane>()->shown() != nullptr; }, 20'000)) {
            throw Failure("No preview came: " + labels());
        }
    }

    PreviewGrid& grid() const { return *visible<PreviewGrid>("Preview"); }
    int rows() const { return grid().model()->rowCount(); }

    void clickCell(int row, int column) const {
        QTest::mouseClick(grid().viewport(), Qt::LeftButton, {},
                          grid().visualRect(grid().model()->index(row, column)).center());
    }

    void clickHeading(int column) const {
        QTest::mouseClick(grid().header().viewport(), Qt::LeftButton, {},
                          grid().header().area(column, ColumnHeader::Part::Name).center());
    }
};

void toggleProfile(TestWindow& window) {
    QTest::keyClick(&window, Qt::Key_I, Qt::ControlModifier);
}

bool states(const TestWindow& window, const QString& figure) {
    return window.visible<QLabel>(figure) != nullptr;
}

} // namespace

void PreviewPaneTest::scrollingReadsMoreRowsAndKeepsTheSelection() {
    const PreviewWindow window(counting);
    QVERIFY(window.labels().contains("2 columns, 1,000+ rows"));
    window.clickCell(0, 0);
    QTest::keyClick(&window.grid(), Qt::Key_End, Qt::ControlModifier);
    QTRY_COMPARE(window.rows(), 2000);
    QCOMPARE(window.grid().selectionModel()->selectedIndexes(), {window.grid().model()->index(999, 1)});
    QVERIFY(window.grid().viewport()->rect().intersects(window.grid().visualRect(window.grid().currentIndex())));

    QTest::keyClick(&window.grid(), Qt::Key_End, Qt::ControlModifier);
    QTRY_COMPARE(window.cell("Preview", 2499, 0), "2500");
    QVERIFY(window.labels().contains("2 columns, 2,500 rows"));
}

void PreviewPaneTest::aWideTableStartsWithFewerRows() {
    PreviewWindow window("shared Q = Table.FromRows(List.Repeat({{1..900}}, 1200));");
    QVERIFY(window.rows() < 200);
    QCOMPARE(window.cell("Preview", 0, 899), "900");
    toggleProfile(window);
    QTRY_VERIFY_WITH_TIMEOUT(states(window, "Rows: 1,000"), 60'000);
}

void PreviewPaneTest::theProfileFollowsTheSelectedColumn() {
    PreviewWindow window(counting);
    toggleProfile(window);
    QVERIFY(window.labels().contains("Profile of “N”"));
    QVERIFY(states(window, "Average: 500.5"));

    window.clickHeading(1);
    QVERIFY(states(window, "Distinct: 2"));
    QCOMPARE(window.cell("Value distribution", 1), "fourth");
    QCOMPARE(window.cell("Value distribution", 1, 0, Qt::AccessibleDescriptionRole), "250 (25%)");

    window.click("Close the profile");
    QVERIFY(!window.labels().contains("Profile of"));
}

void PreviewPaneTest::theProfileCoversTheWholeDataSetOnRequest() {
    PreviewWindow window(counting);
    toggleProfile(window);
    window.click("Whole data set");
    QTRY_VERIFY(states(window, "Maximum: 2500"));
    window.clickHeading(1);
    QTRY_VERIFY(states(window, "Empty: 100 (4%)"));

    window.type("Formula", "#table({\"N\", \"Kind\"}, List.Repeat({{1, 2}}, 1200))");
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
    QTRY_VERIFY(states(window, "Rows: 1,200"));
    window.click("First 1,000 rows");
    QVERIFY(states(window, "Rows: 1,000"));
}

void PreviewPaneTest::anEndlessProfileCanBeStopped() {
    PreviewWindow window("shared Q = List.Generate(() => 1, each true, each 1);");
    toggleProfile(window);
    window.click("Whole data set");
    window.click("Stop reading");
    QVERIFY(states(window, "Rows: 1,000"));
    Job::waitForAll(); // For ever, had it not been stopped.
}

void PreviewPaneTest::aLongTextIsShownInFull() {
    const PreviewWindow window(R"m(shared Q = #table({"T"}, {{"short"}, {"<b>one</b>#(lf)two"}});)m");
    window.clickCell(1, 0);
    QCOMPARE(window.cell("Preview", 1, 0), "<b>one</b>↵two");
    QCOMPARE(window.visible<QPlainTextEdit>("Cell detail")->toPlainText(), "<b>one</b>\ntwo");
    window.clickCell(0, 0);
    QVERIFY(window.visible<QPlainTextEdit>("Cell detail") == nullptr);
}

void PreviewPaneTest::anErrorCellLeadsToItsCause() {
    const PreviewWindow window(R"m(shared Q = let Source = #table({"A"}, {{"n/a"}}),
        Typed = Table.TransformColumnTypes(Source, {"A", type number}), Last = Table.FirstN(Typed, 5) in Last;)m");
    window.clickCell(0, 0);
    const QString detail = window.visible<QPlainTextEdit>("Cell detail")->toPlainText();
    QVERIFY2(detail.contains("DataFormat.Error") && detail.contains("n/a") && detail.contains("Step “Typed” of Q"),
             qPrintable(detail));
    window.click("Go to cause");
    QVERIFY(window.visible<CodeEditor>()->text().startsWith("Table.TransformColumnTypes"));
}

void PreviewPaneTest::aNestedTableOpensAndDrillsDown() {
    const PreviewWindow window(
        R"m(shared Q = #table({"Key", "Rows"}, {{1, null}, {2, #table({"X"}, {{"in"}, {"side"}})}});)m");
    window.clickCell(1, 1);
    QTRY_COMPARE(window.cell("Cell contents", 1, 0), "side");
    QVERIFY(window.labels().contains("Row 2 of “Rows”: 1 column, 2 rows"));
    window.click("Drill down");
    QTRY_COMPARE(window.cell("Preview", 1, 0), "side");
}

void PreviewPaneTest::aDetailNeverHidesItsCell() {
    const PreviewWindow window("shared Q = List.Transform({1..100}, each {_});");
    const int low = window.grid().rowAt(window.grid().viewport()->height() - 30);
    window.clickCell(low, 0);
    QVERIFY(window.visible<QTableView>("Cell contents") == nullptr); // It could still become a double click.
    QTRY_COMPARE(window.cell("Cell contents", 0), QString::number(low + 1));
    QTRY_VERIFY(window.grid().viewport()->rect().contains(window.grid().visualRect(window.grid().currentIndex())));
}

void PreviewPaneTest::aStoredTableOpensInTheSameGrid() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow(R"m([Load] shared Stock = Table.TransformColumnTypes(
        Table.FromColumns({{1..1500}}, {"N"}), {"N", Int64.Type});)m");
    refresh(folder, {}, {});
    TestWindow window(folder);
    window.clickRow("Workspace", "Stock");
    QVERIFY(window.visible<CodeEditor>() == nullptr);
    QTRY_COMPARE(window.cell("Preview", 999, 0), "1000");
    window.visible<PreviewGrid>()->scrollToBottom();
    QTRY_COMPARE(window.cell("Preview", 1499, 0), "1500");
    toggleProfile(window);
    window.click("Whole data set");
    QTRY_VERIFY(states(window, "Average: 750.5"));
}

const bool registered = test::registerSuite<PreviewPaneTest>();

} // namespace millrace::ui

#include "preview_pane_test.moc"
