#include "runtime/load/destinations/table_restore.h"
#include "runtime/load/lineage/last_load.h"
#include "runtime/load/refresh/refresh.h"
#include "runtime/load/staging/staging_area.h"
#include "runtime/query/engine/engine.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QRandomGenerator>
#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class ChangesTest : public QObject {
    Q_OBJECT

private slots:
    void eachQueryThatRanSaysWhy();
    void inDoubtItRuns();
    void stagingIsReused();
    void anAppendIsNotRepeated();
    void aQueryThatRunsAgainAppendsNothingTwice();
    void aStagedQueryThatIsGoneIsNoticed();
    void theTablesAlwaysEqualThoseOfAFullRefresh();
};

namespace {

const QString rows = R"m(Table.PromoteHeaders(Csv.Document(File.Contents("a.csv"))))m";

RunRecord refreshChanged(const TestWorkspace& workspace) {
    return refresh(workspace.path("Test.Dataflow"), {.changed = true}, {});
}

/// Why the query ran, or "unchanged".
QString reasonOf(const RunRecord& run, const QString& query = "T") {
    const EvaluationRecord& evaluation = evaluationOf(run, query);
    return errorsOf(run) + (evaluation.status == Status::Unchanged ? "unchanged" : evaluation.details.reason);
}

/// Three dataflows, whose sources, M and settings follow from a few numbers.
class Layers {
public:
    static constexpr int knobCount = 14;

    void turn(int knob) { ++knobs_.at(knob); }

    /// Only the files that differ are written.
    void writeTo(const TestWorkspace& workspace) const {
        const auto put = [&](const QString& path, const QString& text) {
            if (QFile file(workspace.path(path)); !file.open(QIODevice::ReadOnly) || file.readAll() != text.toUtf8()) {
                workspace.write(path, text.toUtf8());
            }
        };
        const auto at = [this](int knob, int kinds = 10) { return knobs_.at(knob) % kinds; };
        put("a.csv", QString("k,n\n1,%1\n2,5\n").arg(at(0)));
        put("in/0.csv", QString("k,n\n") + (at(1, 3) == 2 ? "" : "1," + QString::number(at(1)) + '\n'));
        put("in/1.csv", "k,n\n2,7\n");
        at(2, 2) == 1 ? put("in/2.csv", "k,n\n3,1\n") : void(QFile::remove(workspace.path("in/2.csv")));
        at(3, 2) == 1 ? put("extra.txt", QString::number(at(3))) : void(QFile::remove(workspace.path("extra.txt")));
        put("header.csv", QString("h%1\nx\n").arg(at(4)));

        const QString typed = R"(Table.TransformColumnTypes(%1, {{"k", Int64.Type}, {"n", Int64.Type}}))";
        QStringList staged;
        for (const auto& [knob, name] : {std::pair(5, "A"), {6, "Extra"}, {7, "Sum"}}) {
            staged << (at(knob, 2) == 0 ? name : "");
        }
        workspace.namedDataflow(
            "Raw",
            QString("shared Factor = %1 meta [IsParameterQuery = true]; shared Scale = (n) => n * Factor + %2;")
                    .arg(at(8) + 1)
                    .arg(at(9)) +
                "shared A = " + typed.arg(rows) + R"(;
            shared Extra = try Number.From(Text.FromBinary(File.Contents("extra.txt"))) otherwise 0;
            [Load] shared Scaled = Table.TransformColumns(A, {"n", each Scale(_) + Extra, Int64.Type});
            [Load] shared Names = #table({"name"}, {Table.ColumnNames(Table.PromoteHeaders(Csv.Document(File.Contents("header.csv"))))});
            [Load] shared Combined = let
                Read = Table.AddColumn(Folder.Files("in"), "Data", each Table.PromoteHeaders(Csv.Document([Content]))),
                Kept = Table.SelectRows(Read, each not Table.IsEmpty([Data]))
                in )" +
                typed.arg(R"(Table.ExpandTableColumn(Kept[[Name], [Data]], "Data", {"k", "n"}))") + ';',
            staged);
        const QStringList partitions{"", "'Combined': {'partitions': {'by': 'file'}}",
                                     "'Scaled': {'partitions': {'by': 'range', 'column': 'k', 'count': 2}}"};
        configure(workspace, "'queries': {" + partitions[at(10, 3)] + '}', "Raw");
        workspace.namedDataflow(
            "Clean",
            QString(
                R"([Load] shared Sum = Table.Group(Lake("Scaled") & Lake("%1"), "k", {"n", each List.Sum([n]), type number});
            [Load] shared Checked = Table.TransformColumnTypes(Table.AddColumn(Sum, "t", each if [k] = %2
                then "x" else "1"), {"t", type number});)")
                .arg(at(11, 2) == 0 ? "Combined" : "Scaled")
                .arg(at(12, 4)),
            staged);
        configure(workspace, "'queries': {'Checked': {'errorRows': 'setAside'}}", "Clean");
        workspace.namedDataflow(
            "Big", QString(R"([Load] shared Top = Table.SelectRows(Lake("Checked"), each [n] > %1);)").arg(at(13)));
    }

private:
    std::array<int, knobCount> knobs_{};
};

const bool registered = registerSuite<ChangesTest>();

} // namespace

void ChangesTest::eachQueryThatRanSaysWhy() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n\n1\n");
    const auto write = [&](int value, const QString& helper, const QString& step) {
        workspace.dataflow(QString("shared P = %1 meta [IsParameterQuery = true, Type = type number]; shared F = (t) "
                                   "=> %2; shared Other = %1;")
                               .arg(value)
                               .arg(helper) +
                           R"([Load] shared T = Table.AddColumn(F()" + rows + R"(), "p", each P)" + step + ");");
    };
    const auto reason = [&] {
        const QString first = reasonOf(refreshChanged(workspace));
        return first + " Then " + reasonOf(refreshChanged(workspace));
    };
    write(1, "t", "");
    QCOMPARE(reason(), "No earlier load of it is known. Then unchanged");
    workspace.write("a.csv", "n\n2\n");
    QCOMPARE(reason(), "'a.csv' has changed. Then unchanged");
    write(2, "t", "");
    QCOMPARE(reason(), R"(The parameter "P" has another value. Then unchanged)");
    write(2, "t & t", "");
    QCOMPARE(reason(), R"("F", which it uses, has changed. Then unchanged)");
    write(2, "t & t", " + 1");
    QCOMPARE(reason(), "Its M has changed. Then unchanged");
    configure(workspace, "'queries': {'T': {'checks': [{'kind': 'minRows', 'rows': 1}]}}");
    QCOMPARE(reason(), "Its settings have changed. Then unchanged");
    refresh(workspace.path("Test.Dataflow"), {.parameters = {{"P", "9"}}}, {});
    QCOMPARE(reason(), R"(The parameter "P" has another value. Then unchanged)");
    restoreTable(tableFolder(workspace), 0, std::make_shared<Engine>());
    QCOMPARE(reason(), "Its destination 'Lake › T' has changed since it was loaded. Then unchanged");
    QDir(tableFolder(workspace)).removeRecursively();
    QCOMPARE(reason(), "Its destination 'Lake › T' has changed since it was loaded. Then unchanged");
    refresh(workspace.path("Test.Dataflow"), {.parameters = {{"P", "9"}}, .scratch = true}, {});
    QCOMPARE(reason(), "unchanged Then unchanged");
    QCOMPARE(statusesOf(refresh(workspace.path("Test.Dataflow"), {}, {})), "T succeeded");
}

void ChangesTest::inDoubtItRuns() {
    const TestWorkspace workspace;
    const WebServer server([](const Asked&) { return Answer{"1"}; });
    workspace.dataflow(R"([Load] shared Clock = #table({"n"}, {{DateTime.LocalNow()}});
        [Load] shared Listed = Table.SelectColumns(
            Lakehouse.Contents(){[workspaceId = "local"]}[Data]{[lakehouseId = "Lake"]}[Data], "Name");
        [Load] shared Web = Csv.Document(Web.Contents(")" +
                       server.url("/a?key=1") + R"("));)");
    refreshChanged(workspace);
    const RunRecord run = refreshChanged(workspace);
    QCOMPARE(reasonOf(run, "Clock"), "It uses the clock or chance.");
    QCOMPARE(reasonOf(run, "Listed"), "It uses the list of a store's tables.");
    QCOMPARE(reasonOf(run, "Web"), "It reads " + server.url() + ", which may have changed.");
}

void ChangesTest::stagingIsReused() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n\n1\n");
    const auto write = [&](int more) {
        workspace.dataflow(
            "shared S = " + rows +
                R"(; shared Year = List.Min({2000, Date.Year(DateTime.LocalNow())}); shared Count = Table.RowCount(S) / 3;
            [Load] shared T = Table.AddColumn(S, "x", each Year + 3 * Count + )" +
                QString::number(more) + ");",
            {"S", "Year", "Count"});
    };
    write(0);
    refreshChanged(workspace);
    QCOMPARE(statusesOf(refreshChanged(workspace)), "Count unchanged, S unchanged, T unchanged, Year succeeded");
    write(1);
    const RunRecord run = refreshChanged(workspace);
    QCOMPARE(statusesOf(run), "Count unchanged, S unchanged, T succeeded, Year succeeded");
    QCOMPARE(evaluationOf(run, "T").details.alsoEvaluated, QStringList());
    QCOMPARE(evaluate(stored(workspace, "T") + "{0}", m::Folding::Never), R"([n = "1", x = 2002])");

    workspace.write("a.csv", "n\n2\n");
    refresh(workspace.path("Test.Dataflow"), {.queries = {"S"}}, {});
    QCOMPARE(reasonOf(refreshChanged(workspace)), R"("S", which it reads, has been staged anew.)");
    clearStaging(workspace.path());
    QCOMPARE(reasonOf(refreshChanged(workspace), "S"), "Its staged rows are gone, or are another run's.");
}

void ChangesTest::anAppendIsNotRepeated() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n\n1\n");
    workspace.namedDataflow("One", "[Load] shared T = " + rows + ';', {}, "Append");
    workspace.namedDataflow("Two", R"([Load] shared T = #table({"n"}, {{"2"}});)", {}, "Append");
    workspace.namedDataflow("Reader", R"([Load] shared Copy = Lake("T");)");
    QCOMPARE(errorsOf(refresh(workspace.path(), {.changed = true}, {})), "");
    QCOMPARE(runMillrace({"table", "compact", workspace.path("Lake.Lakehouse"), "T"}).output,
             "Merged 2 files into 1, as version 2.\n");
    QCOMPARE(statusesOf(refresh(workspace.path(), {.changed = true}, {})),
             "One/T unchanged, Reader/Copy unchanged, Two/T unchanged");
    workspace.write("a.csv", "n\n3\n");
    QCOMPARE(statusesOf(refresh(workspace.path(), {.changed = true}, {})),
             "One/T succeeded, Reader/Copy succeeded, Two/T unchanged");
    QCOMPARE(evaluate(stored(workspace, "Copy", true) + "[n]", m::Folding::Never), R"({"1", "2", "3"})");
}

void ChangesTest::aQueryThatRunsAgainAppendsNothingTwice() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n\n1\n");
    const QString folder = workspace.dataflow("[Load] shared T = " + rows +
                                                  R"(; [Load] shared U = T & Csv.Document(File.Contents("b.csv"));)",
                                              {"T"}, "Append");
    const auto count = [&] { return evaluate("Table.RowCount(" + stored(workspace, "T") + ')', m::Folding::Never); };
    const RunRecord failed = refreshChanged(workspace);
    workspace.write("b.csv", "2\n");
    QCOMPARE(errorsOf(refresh(folder, {.retry = failed.id}, {})), "");
    QCOMPARE(statusesOf(refreshChanged(workspace)), "T unchanged, U unchanged");

    configure(workspace, "'queries': {'T': {'checks': [{'kind': 'minRows', 'rows': 1}]}}");
    QCOMPARE(reasonOf(refreshChanged(workspace)), "Its settings have changed.");
    QCOMPARE(count(), "1");

    // As a kill just after the commit leaves it.
    LastLoad killed = LastLoad::of(folder, "T").value();
    killed.isUnfinished = true;
    killed.written.clear();
    killed.save(folder, "T");
    QCOMPARE(reasonOf(refreshChanged(workspace)), "Its last refresh did not succeed.");
    QCOMPARE(reasonOf(refreshChanged(workspace)), "unchanged");
    QCOMPARE(count(), "1");

    workspace.write("a.csv", "n\n3\n");
    refreshChanged(workspace);
    QCOMPARE(count(), "2");
}

void ChangesTest::aStagedQueryThatIsGoneIsNoticed() {
    const TestWorkspace workspace;
    workspace.namedDataflow("B", R"(shared S = #table({"n"}, {{1}});)", {"S"});
    workspace.dataflow(
        R"([Load] shared T = PowerPlatform.Dataflows(){0}[Data]{0}[Data]{[dataflowId = "B"]}[Data]{[entity = "S"]}[Data];)");
    QCOMPARE(errorsOf(refresh(workspace.path(), {}, {})), "");
    QCOMPARE(reasonOf(refreshChanged(workspace)), "unchanged");
    workspace.namedDataflow("B", R"(shared S = #table({"n"}, {{1}});)");
    QCOMPARE(statusesOf(refreshChanged(workspace)), "T failed");
}

void ChangesTest::theTablesAlwaysEqualThoseOfAFullRefresh() {
    const QStringList tables{"Scaled", "Names", "Combined", "Sum", "Checked", "Top"};
    QRandomGenerator random(qEnvironmentVariableIntValue("MILLRACE_SEED"));
    const TestWorkspace changed;
    const TestWorkspace full;
    Layers layers;
    qint64 skipped = 0;
    for (int round = 0; round < 24; ++round) {
        for (int edits = random.bounded(3); edits > 0; --edits) {
            layers.turn(random.bounded(Layers::knobCount));
        }
        layers.writeTo(changed);
        layers.writeTo(full);
        if (const int accident = random.bounded(8); accident == 0) {
            QDir(tableFolder(changed, tables[random.bounded(int(tables.size()))])).removeRecursively();
        } else if (accident == 1) {
            refresh(changed.path("Raw.Dataflow"), {.parameters = {{"Factor", "100"}}, .history = false}, {});
        } else if (accident == 2) {
            clearStaging(changed.path());
        }
        const RunRecord run = refresh(changed.path(), {.changed = true}, {});
        QCOMPARE(errorsOf(run), "");
        skipped += std::ranges::count(run.evaluations, Status::Unchanged, &EvaluationRecord::status);
        QCOMPARE(errorsOf(refresh(full.path(), {.full = true, .history = false}, {})), "");
        for (const QString& table : tables) {
            QCOMPARE(table + stored(changed, table, true), table + stored(full, table, true));
        }
    }
    QVERIFY2(skipped > 48, qPrintable(QString::number(skipped)));
}

} // namespace millrace::test

#include "changes_test.moc"
