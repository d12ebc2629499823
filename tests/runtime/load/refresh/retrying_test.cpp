#include "runtime/load/refresh/refresh.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/servers/postgres_server.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"

#include <QTest>
#include <thread>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class RetryingTest : public QObject {
    Q_OBJECT

private slots:
    void aQueryIsStoppedAtItsTimeLimit();
    void aLostConnectionIsTriedAgainAndAppendsOnce();
    void onlyAPassingFaultIsTriedAgain();
};

namespace {

qsizetype pausesOf(const RunRecord& run) {
    return std::ranges::count(evaluationOf(run, "T").waits, WaitCause::Retry, &Wait::cause);
}

const bool registered = registerSuite<RetryingTest>();

} // namespace

void RetryingTest::aQueryIsStoppedAtItsTimeLimit() {
    for (const QString partitions : {"", ", 'partitions': {'by': 'range', 'column': 'n', 'count': 2}"}) {
        const TestWorkspace workspace;
        configure(workspace, "'queries': {'T': {'timeLimitSeconds': 1" + partitions + "}}");
        const RunRecord run = refresh(workspace.dataflow(R"(
            [Load] shared T = Table.AddColumn(#table(type table [n = number], {{1}, {9}}), "x",
                each Function.InvokeAfter(() => 1, #duration(0, 1, 0, 0)), type number);
            [Load] shared Next = Lake("T");
            [Load] shared Other = Function.InvokeAfter(() => #table({"n"}, {{1}}), #duration(0, 0, 0, 1.3));)"),
                                      {}, {});
        QCOMPARE(toString(run.status), "failed");
        QCOMPARE(errorsOf(run).count("It was stopped at its time limit of 1.0 s."), 1);
        QCOMPARE(toString(evaluationOf(run, "Next").status), "skipped");
        QCOMPARE(toString(evaluationOf(run, "Other").status), "succeeded");
    }
}

void RetryingTest::aLostConnectionIsTriedAgainAndAppendsOnce() {
    const PostgresServer server;
    const GivenCredential credential(server.source(), PostgresServer::credential());
    server.run("CREATE SEQUENCE tries; CREATE VIEW t AS SELECT n FROM generate_series(1, 3) n WHERE n < 3 OR "
               "(SELECT is_called FROM tries) OR pg_sleep(60) IS NULL");
    const TestWorkspace workspace;
    const std::jthread ending([&] {
        server.await("SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
        server.run("SELECT nextval('tries'); SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = "
                   "'PgSleep'");
    });
    const RunRecord run =
        refresh(workspace.dataflow("[Load] shared T = " + server.m("t") + ';', {"T"}, "Append"), {}, {});
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(pausesOf(run), 1);
    QVERIFY(warningsOf(run).at(0).contains("tried again after a passing fault"));
    QCOMPARE(evaluate(stored(workspace, "T", true) + "[n]", m::Folding::Never), "{1, 2, 3}");
    QCOMPARE(pausesOf(load(workspace, "Value.NativeQuery(" + server.m() + R"(, "SELECT 1 / 0"))")), 0);
}

void RetryingTest::onlyAPassingFaultIsTriedAgain() {
    const TestWorkspace workspace;
    const QString down = QString(R"(Web.Contents("http://127.0.0.1:%1"))").arg(freePort());
    configure(workspace, "'queries': {'T': {'retries': 1}}");
    const RunRecord unreached = load(workspace, "Csv.Document(" + down + ')');
    QCOMPARE(toString(unreached.status), "failed");
    QCOMPARE(pausesOf(unreached), 1);
    QCOMPARE(pausesOf(load(workspace, "if (try " + down + R"()[HasError] then error "Mine" else 0)")), 0);
    const WebServer server([](const Asked&) { return Answer{.status = 404}; });
    QCOMPARE(pausesOf(load(workspace, "Csv.Document(Web.Contents(\"" + server.url() + "\"))")), 0);
    QCOMPARE(server.asked().size(), 1U);
    configure(workspace, "'queries': {'T': {'retries': 0}}");
    QCOMPARE(pausesOf(load(workspace, "Csv.Document(" + down + ')')), 0);
}

} // namespace millrace::test

#include "retrying_test.moc"
