#include "tests/app/judge.h"
#include "tests/app/numbered_loads.h"
#include "tests/support/servers/azurite.h"
#include "tests/support/servers/faulty_proxy.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QRandomGenerator>
#include <QTest>

#include <csignal>

namespace millrace::test {

/// Stores on MinIO and on Azurite, with delta-rs as the other reader and writer.
class ObjectDurabilityTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void deltaRsAndMillraceReadEachOther_data() { addServices(); }
    void deltaRsAndMillraceReadEachOther();
    void appendsFromFourProcessesAllLand_data() { addServices(); }
    void appendsFromFourProcessesAllLand();
    void killsAndDroppedConnectionsLeaveOneWholeVersion();

private:
    void addServices() const;

    std::optional<Minio> minio_;
    std::optional<Azurite> azurite_;
};

namespace {

QString answerOf(const TestWorkspace& workspace, const QString& sql) {
    const Finished done = runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e", sql, "--format", "csv"});
    return done.errors + done.output.section('\n', 1).simplified();
}

} // namespace

void ObjectDurabilityTest::initTestCase() {
    skipWithoutJudge();
    if (qEnvironmentVariableIsEmpty("MILLRACE_PYTHON")) {
        return;
    }
    minio_.emplace();
    azurite_.emplace().addContainer("lake");
    const QMap<QByteArray, QString> variables{{"AWS_ENDPOINT_URL", minio_->url()},
                                              {"AWS_REGION", "us-east-1"},
                                              {"AWS_ALLOW_HTTP", "true"},
                                              {"AZURE_STORAGE_ACCOUNT_NAME", "millrace"},
                                              {"AZURE_STORAGE_ACCOUNT_KEY", Azurite::key},
                                              {"AZURE_STORAGE_ENDPOINT", azurite_->url()},
                                              {"AZURE_ALLOW_HTTP", "true"}};
    for (const auto [name, value] : variables.asKeyValueRange()) {
        qputenv(name, value.toUtf8());
    }
}

void ObjectDurabilityTest::addServices() const {
    QTest::addColumn<QString>("container");
    QTest::addColumn<QString>("endpoint");
    QTest::newRow("MinIO") << "s3://lake" << minio_.value().url();
    QTest::newRow("Azurite") << "abfss://lake@millrace.dfs.core.windows.net" << azurite_.value().url();
}

void ObjectDurabilityTest::deltaRsAndMillraceReadEachOther() {
    QFETCH(QString, container);
    QFETCH(QString, endpoint);
    const TestWorkspace workspace;
    placeStore(workspace, container + "/shared", endpoint);
    const QString table = container + "/shared/Tables/T";
    QCOMPARE(judge({"append", table, "1", "10"}).status, 0);
    QCOMPARE(answerOf(workspace, "SELECT count(*), sum(n) FROM T"), "10,55");

    // Past a checkpoint.
    const QString dataflow = workspace.dataflow(
        R"([Load] shared T = #table(type table [n = Int64.Type, parity = text], {{100, "0"}});)", {}, "Append");
    for (int run = 0; run < 11; ++run) {
        QCOMPARE(runMillrace({"refresh", dataflow}).status, 0);
    }
    QCOMPARE(judge({"counts", "parity", table}).output.trimmed(), "0:16 1:5");
    QCOMPARE(judge({"append", table, "11", "11"}).status, 0);
    QCOMPARE(answerOf(workspace, "SELECT count(*), sum(n) FROM T"), "22,1166");
}

void ObjectDurabilityTest::appendsFromFourProcessesAllLand() {
    QFETCH(QString, container);
    QFETCH(QString, endpoint);
    // Each has a workspace of its own, as on four machines.
    const std::array<TestWorkspace, 4> workspaces;
    std::array<QProcess, 4> processes;
    for (size_t run = 0; run < processes.size(); ++run) {
        placeStore(workspaces.at(run), container + "/together", endpoint);
        startMillrace(processes.at(run), {"refresh", appendingQueries(workspaces.at(run), int(run))});
    }
    for (QProcess& process : processes) {
        const Finished done = finish(process);
        QVERIFY2(done.status == 0, qPrintable(done.errors));
    }
    QCOMPARE(judge({"counts", "run", container + "/together/Tables/T"}).output.trimmed(), "0:5 1:5 2:5 3:5");
}

void ObjectDurabilityTest::killsAndDroppedConnectionsLeaveOneWholeVersion() {
    using Fault = FaultyProxy::Fault;
    constexpr int runs = 100;
    const TestWorkspace workspace;
    const TestWorkspace reader;
    FaultyProxy proxy(minio_.value().port());
    placeStore(workspace, "s3://lake/killed", proxy.url());
    placeStore(reader, "s3://lake/killed", minio_.value().url());
    const QString dataflow = numberedLoads(workspace, true);
    QCOMPARE(runMillrace({"refresh", dataflow}).status, 0);

    // Each run loses connections here and there, and is killed at one of its requests, which may or may not arrive.
    QRandomGenerator random(23);
    QString before = wholeLoad(0);
    int committed = 0;
    for (int run = 1; run <= runs; ++run) {
        QProcess process;
        std::atomic<qint64> victim = 0;
        // Most are killed from their first data file on, where the commit is near.
        proxy.setRule([&, counts = run % 4 == 0,
                       left = 1 + random.bounded(run % 4 == 0 ? 15 : 4)](const QByteArray& head) mutable {
            counts = counts || (head.startsWith("PUT") && head.contains("/part-"));
            const bool kills = counts && --left == 0 && victim > 0;
            if (kills) {
                ::kill(pid_t(victim), SIGKILL);
            }
            return random.bounded(kills ? 2 : 15) > 0 ? Fault::None : Fault(1 + random.bounded(3));
        });
        startMillrace(process, {"refresh", dataflow, "--set", "Run=" + QString::number(run)});
        victim = process.processId();
        const Finished done = finish(process);
        proxy.setRule({});
        const QString now = answerOf(reader, "SELECT run || ':' || count(*) FROM T GROUP BY run");
        QVERIFY2(now == wholeLoad(run) || (now == before && done.status != 0), qPrintable(now + done.errors));
        QVERIFY2(done.status <= 0, qPrintable(done.errors));
        committed += std::exchange(before, now) != now ? 1 : 0;
    }
    QVERIFY2(committed > 10 && committed < 90 && proxy.faults > 50, qPrintable(QString::number(committed)));

    QCOMPARE(runMillrace({"refresh", dataflow, "--set", "Run=999"}).status, 0);
    QCOMPARE(judge({"counts", "run", "s3://lake/killed/Tables/T"}).output.trimmed(), wholeLoad(999));
    QByteArray log;
    for (const QString& key : minio_.value().keys("killed/Tables/T/_delta_log/").filter(".json")) {
        log += minio_.value().ask("GET", key).body;
    }
    for (const QString& key : minio_.value().keys("killed/Tables/T/")) {
        QVERIFY2(key.contains("/_delta_log/") || log.contains(key.section('/', -1).toUtf8()),
                 qPrintable(key + " is left over"));
    }
}

const bool objectDurabilityRegistered = registerSuite<ObjectDurabilityTest>();

} // namespace millrace::test

#include "object_durability_test.moc"
