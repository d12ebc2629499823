#include "runtime/load/refresh/refresh.h"

#include "runtime/connectors/delta/log.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/history.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QTest>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class RefreshTest : public QObject {
    Q_OBJECT

private slots:
    void replacesAndAppends();
    void aRefusedLoadChangesNothing_data();
    void aRefusedLoadChangesNothing();
    void aQueryNameStaysInsideItsStore();
    void neverWritesToATableOfALaterProtocol();
    void aSecondRefreshIsRefused();
    void aFailureSkipsOnlyItsDependents();
    void aCycleIsRefusedByName();
    void aStagedQueryIsEvaluatedOnce();
    void whatCannotBeStagedIsStillRead();
    void keepsToTheLimit();
    void cancelEndsEveryKindOfWork_data();
    void cancelEndsEveryKindOfWork();
};

namespace {

QStringList statuses(const RunRecord& run) {
    QStringList words;
    for (const EvaluationRecord& each : run.evaluations) {
        words << each.query + " " + toString(each.status);
    }
    return words;
}

QString delayed(const QString& m, const QString& seconds) {
    return "Function.InvokeAfter(() => " + m + ", #duration(0, 0, 0, " + seconds + "))";
}

const QString one = R"(#table({"a"}, {{1}}))";

} // namespace

void RefreshTest::replacesAndAppends() {
    const TestWorkspace workspace;
    QCOMPARE(statuses(load(workspace, one)), {"T succeeded"});
    load(workspace, R"(#table({"b", "c"}, {{"x", 1.5}}))");
    load(workspace, R"(#table({"c", "b"}, {{2, null}}))", "Append");
    QCOMPARE(stored(workspace, "T"),
             R"(#table(type table [b = nullable text, c = nullable number], {{"x", 1.5}, {null, 2}}))");
    load(workspace, "#table(type table [d = date], {})");
    QCOMPARE(stored(workspace, "T"), "#table(type table [d = nullable date], {})");
    QCOMPARE(delta::Snapshot::read(tableFolder(workspace)).version, 3);
}

void RefreshTest::aRefusedLoadChangesNothing_data() {
    QTest::addColumn<QString>("m");
    QTest::addColumn<QString>("method");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* m, const char* message, const char* method = "Replace") {
        QTest::newRow(message) << m << method << message;
    };
    row(R"(Table.TransformColumnTypes(#table({"a"}, {{"1"}, {"x"}, {"y"}}), {"a", type number}))",
        R"(Row 2 has an error in the column 'a'. DataFormat.Error: We couldn't convert to Number. Detail: "x")");
    row(R"(Table.SelectRows(#table({"a"}, {{1}, {"x"}}), each [a] > 0))",
        "We cannot apply operator > to types Text and Number.");
    row(R"(#table(type table [a = Int64.Type], {{1.5}}))", "1.5 to a whole number");
    row(R"(#table({"a"}, {{1}, {"x"}}))", "holds values of the types Number and Text");
    row(R"(#table({"a"}, {{{1}}}))", "holds nested values");
    row(R"(#table({"a", "A"}, {{1, 2}}))", "differ only by case");
    row("#table({}, {})", "has no columns");
    row("1", "Only a table can be loaded");
    row(R"(Csv.Document(File.Contents("gone.csv")))", "Could not find file");
    row(R"(Parquet.Document(#binary({1, 2, 3})))", "as Parquet");
    row(R"(#table({"a", "z"}, {{1, 2}}))", "'z' is not in the table", "Append");
    row(R"(#table({"a"}, {{"x"}}))", "'a' is string in the query and long in the table", "Append");
}

void RefreshTest::aRefusedLoadChangesNothing() {
    QFETCH(QString, m);
    QFETCH(QString, method);
    QFETCH(QString, message);
    const TestWorkspace workspace;
    load(workspace, one);
    const QStringList files = QDir(tableFolder(workspace)).entryList();
    const RunRecord run = load(workspace, m, method);
    QCOMPARE(toString(run.status), "failed");
    const QString error = run.evaluations.at(0).error.value_or("");
    QVERIFY2(error.contains(message) && error.contains("mashup.pq:3:") && error.contains("query \"T\""),
             qPrintable(error));
    QCOMPARE(delta::Snapshot::read(tableFolder(workspace)).version, 0);
    QCOMPARE(QDir(tableFolder(workspace)).entryList(), files);
}

void RefreshTest::aQueryNameStaysInsideItsStore() {
    const TestWorkspace workspace;
    const RunRecord run = refresh(workspace.dataflow(R"([Load] shared #"../up" = )" + one + ";"), {}, {});
    QVERIFY(run.evaluations.at(0).error.value_or("").contains("cannot name a table"));
    QVERIFY(QDir(workspace.path("Lake.Lakehouse")).isEmpty());
}

void RefreshTest::neverWritesToATableOfALaterProtocol() {
    const TestWorkspace workspace;
    load(workspace, one);
    workspace.write(
        "Lake.Lakehouse/Tables/T/_delta_log/00000000000000000001.json",
        R"({"protocol": {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["rowTracking"]}})");
    QVERIFY(load(workspace, one).evaluations.at(0).error.value_or("").contains("writer features rowTracking"));
}

void RefreshTest::aSecondRefreshIsRefused() {
    const TestWorkspace workspace;
    const QString folder = workspace.dataflow("[Load] shared T = " + delayed(one, "9999") + ";");
    std::stop_source stop;
    QString refusal;
    const auto intrude = [&](const RunRecord&) {
        refusal = errorsOf(refresh(folder, {}, {}));
        stop.request_stop();
    };
    refresh(folder, {.onProgress = intrude}, stop.get_token());
    QCOMPARE(refusal, "\"Test\" is already being refreshed. Wait for that run to end, or cancel it.");
    QCOMPARE(History(workspace.path()).summaries().size(), 1U);
    QCOMPARE(errorsOf(load(workspace, one)), "");
}

void RefreshTest::aFailureSkipsOnlyItsDependents() {
    const TestWorkspace workspace;
    const RunRecord run =
        refresh(workspace.dataflow(R"(shared Bad = error "no"; shared Between = Bad; [Load] shared After = Between;
                                                        [Load] shared Apart = )" +
                                       one + ";",
                                   {"Bad"}),
                {}, {});
    QCOMPARE(statuses(run), QStringList({"Bad failed", "After skipped", "Apart succeeded"}));
    QCOMPARE(run.evaluations[1].dependsOn, {"Bad"});
    QVERIFY(History(workspace.path()).existingRun(run.id)->evaluations == run.evaluations);
    QFile log(runLogPath(workspace.path(), run.id));
    QVERIFY(log.open(QIODevice::ReadOnly) && log.readAll().contains("Expression.Error: no"));
}

void RefreshTest::aCycleIsRefusedByName() {
    const TestWorkspace workspace;
    const RunRecord run = refresh(workspace.dataflow("[Load] shared Hen = Egg; shared Egg = Hen;"), {}, {});
    QCOMPARE(toString(run.status), "failed");
    QVERIFY(run.error.value_or("").contains("Hen") && run.error->contains("Egg"));
    QCOMPARE(History(workspace.path()).summaries().at(0).error, run.error);
}

void RefreshTest::aStagedQueryIsEvaluatedOnce() {
    const QString members =
        R"(shared Source = #table({"a"}, {{Number.Random()}}); [Load] shared T = Source; [Load] shared U = Source;)";
    const TestWorkspace workspace;
    refresh(workspace.dataflow(members), {}, {});
    QVERIFY(stored(workspace, "T") != stored(workspace, "U"));
    const RunRecord run = refresh(workspace.dataflow(members, {"Source"}), {}, {});
    QCOMPARE(stored(workspace, "T"), stored(workspace, "U"));
    const EvaluationRecord& reader = run.evaluations.at(1);
    QCOMPARE(reader.waits.at(0).on, "Source");
    QVERIFY(reader.startMs >= run.evaluations[0].endMs);
}

void RefreshTest::whatCannotBeStagedIsStillRead() {
    const TestWorkspace workspace;
    const RunRecord run =
        refresh(workspace.dataflow(R"(shared Nested = #table({"a"}, {{1}, {[x = 2]}}); shared Scalar = 1 + 2;
                                                        [Load] shared T = #table({"a"}, {{Nested{1}[a][x] + Scalar}});)",
                                   {"Nested", "Scalar"}),
                {}, {});
    QCOMPARE(toString(run.status), "succeeded");
    QVERIFY(stored(workspace, "T").endsWith("{{5}})"));
}

void RefreshTest::keepsToTheLimit() {
    const TestWorkspace workspace;
    QString members = "shared Pause = 9999 meta [IsParameterQuery = true, Type = type number];";
    for (int i = 0; i < 7; ++i) {
        members += QString("[Load] shared T%1 = ").arg(i) + delayed(one, "Pause") + ";";
    }
    const RunRecord run =
        refresh(workspace.dataflow(members), {.concurrency = 3, .parameters = {{"Pause", "0.1"}}}, {});
    QCOMPARE(toString(run.status), "succeeded");
    qsizetype peak = 0;
    for (const EvaluationRecord& each : run.evaluations) {
        const auto overlaps = [&](const EvaluationRecord& other) {
            return other.startMs <= each.startMs && each.startMs < other.endMs;
        };
        peak = std::max<qsizetype>(peak, std::ranges::count_if(run.evaluations, overlaps));
    }
    QCOMPARE(peak, 3);
    QCOMPARE(std::ranges::count_if(run.evaluations, [](const auto& each) { return !each.waits.empty(); }), 4);
}

void RefreshTest::cancelEndsEveryKindOfWork_data() {
    QTest::addColumn<QString>("m");
    QTest::newRow("delay") << delayed(one, "9999");
    QTest::newRow("loop") << R"(#table({"a"}, {{List.Count(List.Generate(() => 0, each true, each _))}}))";
    QTest::newRow("engine")
        << R"(let Side = Table.AddIndexColumn(Table.FromRows(List.Transform({1..300000}, each {})), "a"),
                                      Pairs = Table.ExpandTableColumn(Table.NestedJoin(Side, {}, Side, {}, "j"), "j", {"a"}, {"b"})
                                  in Table.SelectRows(Pairs, each [a] * [b] = -1))";
}

void RefreshTest::cancelEndsEveryKindOfWork() {
    QFETCH(QString, m);
    const TestWorkspace workspace;
    load(workspace, one);
    std::stop_source stop;
    int ticks = 0;
    const auto cancelSoon = [&](const RunRecord&) { return ++ticks == 8 && stop.request_stop(); };
    const RunRecord run =
        refresh(workspace.dataflow("[Load] shared T = " + m + "; [Load] shared Queued = " + one + ";"),
                {.concurrency = 1, .queries = {"T"}, .onProgress = cancelSoon}, stop.get_token());
    QCOMPARE(statuses(run), {"T cancelled"});
    QCOMPARE(toString(run.status), "cancelled");
    QCOMPARE(delta::Snapshot::read(tableFolder(workspace)).version, 0);
    QCOMPARE(QDir(tableFolder(workspace)).entryList(QDir::Files).size(), 1);
}

const bool refreshRegistered = registerSuite<RefreshTest>();

} // namespace millrace::test

#include "refresh_test.moc"
