#include "model/dataflow/dataflow.h"
#include "runtime/connectors/delta/transactions.h"
#include "runtime/load/history/history.h"
#include "runtime/load/history/limit_findings.h"
#include "runtime/load/refresh/measure.h"
#include "tests/model/failure_of.h"
#include "tests/runtime/support/loading.h"
#include "tests/runtime/support/sqlite_file.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class RecordingTest : public QObject {
    Q_OBJECT

private slots:
    void aRunKeepsWhatItsEvaluationsDid();
    void theOneStepThatBlocksFastCopyIsNoted();
    void aRetryLoadsOnlyWhatIsMissing();
    void aRetryAsksTheTableWhatWasCommitted();
    void runsThatStartTogetherInTwoWorkspacesBothAppend();
    void aStoredRunWithNoTokenKeepsTheIdOfItsLoad();
    void runsOfTheSameRequestAreCompared();
    void oldRunsGoByTheSetting();
    void theMemoryBudgetSizesTheEngine();
    void measuringTouchesNoDestination();
};

namespace {

const QString start = "2027-01-01T00:00:00.000Z";

/// Run 1 is dated `start`, and fails. Its retry will append this text to T.
void failFirstRun(const TestWorkspace& workspace, const QByteArray& text) {
    const QString m = R"(#table(type table [t = text], {{Text.FromBinary(File.Contents("late.txt"))}}))";
    QCOMPARE(toString(load(workspace, m, "Append").status), "failed");
    runSqlite(workspace.path(".millrace/history.sqlite"), "UPDATE runs SET started_at = '" + start + "'");
    workspace.write("late.txt", text);
}

const bool registered = registerSuite<RecordingTest>();

} // namespace

void RecordingTest::aRunKeepsWhatItsEvaluationsDid() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "n\n1\n2\n");
    const RunRecord run = refresh(workspace.dataflow(R"(
        shared Raw = Table.PromoteHeaders(Csv.Document(File.Contents("a.csv")));
        [Load] shared Slow = Function.InvokeAfter(() => Raw, #duration(0, 0, 0, 0.2));
        [Load] shared Odd = let Kept = Table.SelectRows(Raw, each [n] <> "3"),
                                Custom = Table.AddColumn(Kept, "m",
                                    each Number.Random())
                            in Custom;)"),
                                  {}, {});
    QCOMPARE(errorsOf(run), "");
    const EvaluationDetails& slow = run.evaluations.at(0).details;
    QVERIFY(slow.idleMs >= 200);
    QCOMPARE(slow.alsoEvaluated, {"Raw"});
    QVERIFY(!slow.blockingStep);
    const EvaluationDetails& odd = run.evaluations.at(1).details;
    QCOMPARE(odd.blockingStep.value_or(BlockingStep()).step, "Custom");
    QVERIFY(odd.sql.join(' ').contains("SELECT"));
    QVERIFY(odd.cpuMs > 0 && slow.cpuMs + odd.cpuMs <= run.cpuMs);
    QVERIFY(run.samples.size() > 1 && run.samples.back().memoryBytes > 1'000'000);
    QCOMPARE(run.setup.queries["Slow"].settings["Destination"], "Lake › Slow (Replace, dynamic schema)");
    QVERIFY(*History(workspace.path()).existingRun(run.id) == run);
}

void RecordingTest::theOneStepThatBlocksFastCopyIsNoted() {
    const TestWorkspace workspace;
    workspace.write("a.csv", "1\n2\n");
    const QString m =
        R"(let S = Csv.Document(File.Contents("a.csv")), Kept = Table.SelectRows(S, each [Column1] = "1") in Kept)";
    QVERIFY(!load(workspace, m).evaluations.at(0).details.blockingStep);
    configure(workspace, "'fastCopyThresholdMb': 0");
    QVERIFY(load(workspace, m).evaluations.at(0).details.blockingStep ==
            (BlockingStep{BlockingStep::Path::FastCopy, "T", "Kept", "Fast Copy cannot filter rows."}));
}

void RecordingTest::aRetryLoadsOnlyWhatIsMissing() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow(R"(
        shared N = 1 meta [IsParameterQuery = true, Type = "Number"];
        [Load] shared Base = #table({"n"}, {{N}});
        [Load] shared Other = #table({"n"}, {{N}});
        [Load] shared Late = Table.AddColumn(Base, "t", each Text.FromBinary(File.Contents("late.txt")));)",
                                              {"Base"}, "Append");
    QVERIFY(refresh(folder, {.parameters = {{"N", "7"}}}, {}).status == Status::Failed);
    workspace.write("late.txt", "x");
    const RunRecord retry = refresh(folder, {.retry = 1}, {});
    QCOMPARE(errorsOf(retry), "");
    QCOMPARE(retry.evaluations.size(), 2U);
    QVERIFY(stored(workspace, "Base").endsWith("{{7}})"));
    QVERIFY(stored(workspace, "Other").endsWith("{{7}})"));
    QVERIFY(stored(workspace, "Late").endsWith(R"({{7, "x"}}))"));
    QCOMPARE(errorsOf(refresh(folder, {.retry = 2}, {})), "Run 2 left nothing to retry.");
    QCOMPARE(errorsOf(refresh(folder, {.retry = 1}, {})),
             "Run 1 left nothing to retry: later runs have loaded the rest.");
    QVERIFY(errorsOf(refresh(folder, {.retry = 9}, {})).contains("no run 9"));
    QCOMPARE(History(workspace.path()).summaries().size(), 2U);
}

// The history is put back to where a kill just past the commit leaves it.
void RecordingTest::aRetryAsksTheTableWhatWasCommitted() {
    for (const QString settings :
         {"'keptRuns': 9", "'queries': {'T': {'partitions': {'by': 'range', 'column': 'n', 'count': 2}}}"}) {
        const TestWorkspace workspace;
        configure(workspace, settings);
        RunRecord run = load(workspace, R"(#table(type table [n = Int64.Type], {{1}}))", "Append");
        for (int retry = 0; retry < 2; ++retry) {
            run.status = run.evaluations.at(0).status = Status::Interrupted;
            History(workspace.path()).update(run, std::vector{0});
            run = refresh(workspace.path("Test.Dataflow"), {.retry = run.id}, {});
            QCOMPARE(errorsOf(run), "");
            QVERIFY(warningsOf(run).value(0).contains("An earlier try had loaded"));
            QVERIFY(stored(workspace, "T").endsWith("{{1}})"));
        }
    }
}

void RecordingTest::runsThatStartTogetherInTwoWorkspacesBothAppend() {
    const TestWorkspace one;
    const TestWorkspace other;
    QVERIFY(QDir().rmdir(other.path("Lake.Lakehouse")));
    QVERIFY(QFile::link(one.path("Lake.Lakehouse"), other.path("Lake.Lakehouse")));
    failFirstRun(one, "one");
    failFirstRun(other, "other");
    for (const TestWorkspace* workspace : {&one, &other}) {
        const RunRecord retry = refresh(workspace->path("Test.Dataflow"), {.retry = 1}, {});
        QCOMPARE(errorsOf(retry), "");
        QCOMPARE(warningsOf(retry), QStringList());
    }
    QVERIFY(stored(one, "T", true).endsWith(R"({{"one"}, {"other"}}))"));
}

void RecordingTest::aStoredRunWithNoTokenKeepsTheIdOfItsLoad() {
    const TestWorkspace workspace;
    failFirstRun(workspace, "one");
    runSqlite(workspace.path(".millrace/history.sqlite"), "UPDATE runs SET request = json_remove(request, '$.token')");
    QCOMPARE(errorsOf(refresh(workspace.path("Test.Dataflow"), {.retry = 1}, {})), "");
    QVERIFY(delta::hasLoad(delta::Snapshot::read(tableFolder(workspace)), "3a9e8a5749d1f587a81fe4e1d4880e7e",
                           QDateTime::fromString(start, Qt::ISODateWithMs)) == true);
}

void RecordingTest::runsOfTheSameRequestAreCompared() {
    const TestWorkspace workspace;
    const QString folder = workspace.addTenQueries(0.01);
    for (const bool fold : {true, false, true}) {
        QCOMPARE(errorsOf(refresh(folder, {.fold = fold}, {})), "");
    }
    QCOMPARE(limitFindings(workspace.path(), "Ten queries").runs.size(), 2U);
}

void RecordingTest::oldRunsGoByTheSetting() {
    const TestWorkspace workspace;
    configure(workspace, "'keptRuns': 2");
    for (int i = 0; i < 4; ++i) {
        load(workspace, "#table(1, {})");
    }
    QCOMPARE(History(workspace.path()).summaries().back().id, 3);
    configure(workspace, "'keptRuns': 0");
    QVERIFY(errorsOf(load(workspace, "#table(1, {})")).contains("cannot be less than 1"));
}

void RecordingTest::theMemoryBudgetSizesTheEngine() {
    const TestWorkspace workspace;
    configure(workspace, "'memoryBudgetMb': 300");
    QCOMPARE(load(workspace, "#table(1, {{1}})").engineTurns, 1);
}

void RecordingTest::measuringTouchesNoDestination() {
    const TestWorkspace workspace;
    const Dataflow dataflow = Dataflow::load(workspace.addTenQueries(0.02));
    QVERIFY(limitsToMeasure(dataflow) == (std::vector{1, 2, 4, 8, 16}));
    const std::vector<Trial> trials = measure(dataflow, {10, 1}, [](int) {}, {});
    QCOMPARE(trials.at(0).limit, 1);
    QVERIFY(trials.at(0).durationMs >= 200 && trials.at(1).cpuMs > 0);
    QVERIFY(QDir(workspace.path("Dw.Warehouse")).isEmpty());
    QVERIFY(History(workspace.path()).summaries().empty());
    QVERIFY(limitFindings(workspace.path(), dataflow.name()).trials == trials);

    const Dataflow broken = Dataflow::load(workspace.dataflow(R"([Load] shared T = error "No.";)"));
    QVERIFY(failureOf([&] { measure(broken, {2}, [](int) {}, {}); }).startsWith("The refresh at limit 2 failed."));
}

} // namespace millrace::test

#include "recording_test.moc"
