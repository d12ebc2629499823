#include "model/m/parser.h"
#include "runtime/load/preview/preview.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/evaluator/evaluator.h"
#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/table.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QTest>
#include <thread>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class ReuseTest : public QObject {
    Q_OBJECT

private slots:
    void aStepSaysWhatWasDone_data();
    void aStepSaysWhatWasDone();
    void aStepMergedWithItselfIsComputedOnce();
    void aBufferInAFileKeepsOrderAndErrors();
    void cellsOnOtherCoresKeepTheirOrderAndErrors();
    void aKeyThatSqlCannotCompareIsComparedRowByRow();
    void goingBackToAStepReadsNothingUntilSomethingChanges();
    void aTableSearchedByItsOwnRowsIsFreed_data();
    void aTableSearchedByItsOwnRowsIsFreed();
    void aTableSearchedOnceIsFreedBeforeItsEvaluationEnds();
};

namespace {

QueryStep query(const QString& m, const QString& folder, const QString& step = {}) {
    const QString mashup = "section Section1; shared Q = " + m + ';';
    return {Dataflow::fromFiles(folder + "/D.Dataflow", {.mashup = mashup.toUtf8(), .metadata = "{}"}), "Q", step};
}

/// More than a megabyte.
void writeNumbers(const TestWorkspace& workspace) {
    engine::Statement(testHost(m::Folding::Auto).engine, {})
        .start("COPY (SELECT i AS id, i % 100 AS g, (hash(i) >> 12)::BIGINT AS v FROM range(200000) t(i)) TO " +
               engine::quoteText(workspace.path("t.parquet")));
}

const QString numbers = R"(T = Parquet.Document(File.Contents("t.parquet")))";

/// Calls a function that gives a table and a count, and checks the count. The result expires when the table is freed.
std::weak_ptr<const plan::Node> searchedPlan(const m::Value& function, int count) {
    const std::vector<m::Value> pair = function.function()(m::Value("t.parquet")).list().values();
    [&] { QCOMPARE(pair.at(1).integer(), count); }();
    return pair.at(0).table().sharedNode();
}

syntax::DocumentPtr searching(const QString& count) {
    return syntax::parse("(file) => let T = Parquet.Document(File.Contents(file)) in {T, " + count + '}');
}

const bool registered = registerSuite<ReuseTest>();

} // namespace

void ReuseTest::aStepSaysWhatWasDone_data() {
    QTest::addColumn<QString>("step");
    QTest::addColumn<QString>("note");
    QTest::newRow("key") << R"(Table.AddColumn(T, "c", each T{[id = [g]]}[v]))" << "found by an index";
    QTest::newRow("no index")
        << R"(Table.AddColumn(T, "c", (r) => Table.RowCount(Table.SelectRows(T, each [id] * r[g] = 6))))"
        << "no index serves";
    QTest::newRow("position") << R"(Table.AddColumn(T, "c", each T{[id] - 1}[v]))" << "found by position";
    QTest::newRow("total") << R"(Table.AddColumn(T, "c", each List.Sum(List.FirstN(T[g], [id]))))" << "totals run on";
    QTest::newRow("set") << "Table.SelectRows(T, each List.Contains(T[g], [id]))" << "into a set";
    QTest::newRow("function") << R"(Table.AddColumn(T, "c", each List.Accumulate({1..[g]}, 0, (a, b) => a + b)))"
                              << "run as M";
    QTest::newRow("buffer") << "Table.Buffer(T)" << "temporary file";
    QTest::newRow("twice") << R"(let D = Table.Distinct(T, "g") in D & D)" << "computed once";
}

void ReuseTest::aStepSaysWhatWasDone() {
    QFETCH(QString, step);
    QFETCH(QString, note);
    const TestWorkspace workspace;
    writeNumbers(workspace);
    const Dataflow dataflow = query("let " + numbers + ", S = " + step + " in S", workspace.path()).dataflow;
    const std::vector<StepExplanation> steps = Previewer().explain(dataflow, "Q", {});
    QCOMPARE(steps.at(0).note, "");
    QCOMPARE(steps.at(1).mode, StepExplanation::Mode::Folds);
    QVERIFY2(steps.at(1).note.contains(note), qPrintable(steps.at(1).note));
}

// Read twice at each level, it would take a billion readings.
void ReuseTest::aStepMergedWithItselfIsComputedOnce() {
    const QString chain =
        R"(List.Accumulate({1..30}, #table({"id", "c0"}, List.Transform({1..50}, each {_, 2 * _})), (t, n) =>
        Table.ExpandTableColumn(Table.NestedJoin(t, "id", t, "id", "j"), "j", {"c" & Text.From(n - 1)}, {"c" & Text.From(n)})))";
    for (const m::Folding folding : {m::Folding::Auto, m::Folding::Always}) {
        QCOMPARE(evaluate("List.Sum(" + chain + "[c30])", folding), "2550");
    }
}

void ReuseTest::aBufferInAFileKeepsOrderAndErrors() {
    const TestWorkspace workspace;
    writeNumbers(workspace);
    const QString m =
        "let " + numbers +
        R"(, B = Table.Buffer(Table.AddColumn(Table.Sort(T, "v"), "c", each if [g] = 3 then error "No." else [g]))
        in {List.FirstN(B[id], 5), Table.RowCount(Table.SelectRowsWithErrors(B)), Table.SelectRows(B, each [g] = 3){0}})";
    const QString expected = evaluate(m, m::Folding::Never, workspace.path());
    QVERIFY2(expected.contains(", 2000, ") && expected.contains("No."), qPrintable(expected));
    QCOMPARE(evaluate(m, m::Folding::Auto, workspace.path()), expected);
}

// Its rows come from a list, one by one, and the formula is slow enough to be computed ahead on other cores.
void ReuseTest::cellsOnOtherCoresKeepTheirOrderAndErrors() {
    const QString m = R"(let T = Table.FromRecords(List.Generate(() => [n = 0], each [n] < 3000, each [n = [n] + 1])),
        Added = Table.AddColumn(T, "x", each if Number.Mod([n], 1000) = 999 then error Text.From([n])
            else List.Accumulate({1..100}, [n], (a, b) => a + b)),
        Cells = List.Transform(Table.ToRecords(Added), each try [x] - [n] catch (e) => e[Message])
        in List.Distinct(Cells))";
    for (const m::Folding folding : {m::Folding::Never, m::Folding::Auto}) {
        QCOMPARE(evaluate(m, folding), R"({5050, "999", "1999", "2999"})");
    }
}

void ReuseTest::aKeyThatSqlCannotCompareIsComparedRowByRow() {
    QCOMPARE(evaluate(R"(Table.Group(#table({"k"}, {{{1}}, {1}, {{1}}, {"1"}, {1.0}}), "k", {"n", Table.RowCount})[n])",
                      m::Folding::Always),
             "{2, 2, 1}");
}

void ReuseTest::goingBackToAStepReadsNothingUntilSomethingChanges() {
    const WebServer server([](const Asked&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(40));
        return Answer{"7"};
    });
    const TestWorkspace workspace;
    workspace.write("a.csv", "1\n");
    const QString m =
        R"(let Source = Csv.Document(File.Contents("a.csv")),
        Slow = Function.InvokeAfter(() => Table.AddColumn(Source, "w", each Json.Document(Web.Contents(")" +
        server.url("/") + R"("))), #duration(0, 0, 0, 0.03)),
        Last = Table.FirstN(Slow, %1) in Last)";
    const Previewer previewer;
    const auto slow = [&](int last) {
        return previewer.preview(query(m.arg(last), workspace.path(), "Slow"), 100, {});
    };
    QVERIFY(slow(1).readAt.isNull());
    QVERIFY(!slow(2).readAt.isNull());
    QCOMPARE(slow(2).rows.at(0).at(1).text, "7");
    QCOMPARE(server.asked().size(), 1U);

    workspace.write("a.csv", "1\n2\n");
    const Preview changed = slow(2);
    QVERIFY(changed.readAt.isNull());
    QCOMPARE(changed.rows.size(), 2U);

    const size_t asked = server.asked().size();
    previewer.forget();
    QVERIFY(slow(2).readAt.isNull());
    QVERIFY(server.asked().size() > asked);
}

void ReuseTest::aTableSearchedByItsOwnRowsIsFreed_data() {
    QTest::addColumn<QString>("condition");
    QTest::addColumn<int>("searches");
    QTest::newRow("column") << "List.Contains(T[g], [id]) and [g] = n" << 2;
    QTest::newRow("lookup") << "[id] = n and T{[id = [g]]}[g] = n" << 20;
}

// The window makes an evaluation for each preview, so what each left behind would add up.
void ReuseTest::aTableSearchedByItsOwnRowsIsFreed() {
    QFETCH(QString, condition);
    QFETCH(int, searches);
    const TestWorkspace workspace;
    writeNumbers(workspace);
    std::weak_ptr<const plan::Node> table;
    {
        const QString count = "List.Sum(List.Transform({1..%1}, (n) => Table.RowCount(Table.SelectRows(T, each %2))))";
        m::Evaluator evaluator(searching(count.arg(searches).arg(condition)),
                               testHost(m::Folding::Auto, workspace.path()));
        table = searchedPlan(evaluator.evaluate(), searches);
    }
    QVERIFY(table.expired());
}

// As a function does that is called for each file of a folder.
void ReuseTest::aTableSearchedOnceIsFreedBeforeItsEvaluationEnds() {
    const TestWorkspace workspace;
    writeNumbers(workspace);
    m::Evaluator evaluator(searching("Table.RowCount(Table.SelectRows(T, each [id] = T{[id = [g]]}[g]))"),
                           testHost(m::Folding::Auto, workspace.path()));
    QVERIFY(searchedPlan(evaluator.evaluate(), 100).expired());
}

} // namespace millrace::test

#include "reuse_test.moc"
