#include "tests/app/judge.h"
#include "tests/app/numbered_loads.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonObject>
#include <QRandomGenerator>
#include <QTest>

#include <linux/capability.h>
#include <sys/prctl.h>

#include <filesystem>
#include <thread>

namespace millrace::test {

class DurabilityTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void aKilledRunLeavesOneWholeVersion_data();
    void aKilledRunLeavesOneWholeVersion();
    void anUnwritableFolderFailsTheRunAndChangesNothing();
    void appendsFromSeveralProcessesAllLand();
};

void DurabilityTest::initTestCase() {
    skipWithoutJudge();
}

void DurabilityTest::aKilledRunLeavesOneWholeVersion_data() {
    QTest::addColumn<bool>("fastCopy");
    QTest::newRow("ordinary") << false;
    QTest::newRow("fast copy") << true;
}

void DurabilityTest::aKilledRunLeavesOneWholeVersion() {
    QFETCH(bool, fastCopy);
    constexpr int kills = 50;
    const TestWorkspace workspace;
    const QString dataflow = numberedLoads(workspace, fastCopy);
    const QString table = workspace.path("Lake.Lakehouse/Tables/T");
    QElapsedTimer clock;
    clock.start();
    const Finished first = runMillrace({"refresh", dataflow, "--json"});
    QCOMPARE(first.json()["evaluations"][0]["engine"] == "fast-copy", fastCopy);
    const auto microseconds = static_cast<int>(clock.nsecsElapsed() / 1000);

    QRandomGenerator random(11);
    QStringList copies;
    for (int run = 1; run <= kills; ++run) {
        QProcess process;
        startMillrace(process, {"refresh", dataflow, "--set", "Run=" + QString::number(run)});
        std::this_thread::sleep_for(std::chrono::microseconds(random.bounded(microseconds)));
        process.kill();
        process.waitForFinished();
        copies << workspace.path(QString::number(run));
        using enum std::filesystem::copy_options;
        std::filesystem::copy(table.toStdString(), copies.last().toStdString(), recursive | create_hard_links);
    }
    const QStringList seen = judge(QStringList{"counts", "run"} + copies).output.trimmed().split('\n');
    QCOMPARE(seen.size(), kills);
    for (int run = 1; run <= kills; ++run) {
        QVERIFY2(seen[run - 1] == wholeLoad(run) || seen[run - 1] == seen.value(run - 2, wholeLoad(0)),
                 qPrintable(seen[run - 1]));
    }
    QSet<QString> statuses;
    for (const QJsonValue run : runMillrace({"runs", workspace.path(), "--json"}).json().array()) {
        statuses << run["status"].toString();
    }
    QCOMPARE(statuses, QSet<QString>({"succeeded", "interrupted"}));

    QCOMPARE(runMillrace({"refresh", dataflow, "--set", "Run=99"}).status, 0);
    QCOMPARE(judge({"counts", "run", table}).output.trimmed(), wholeLoad(99));
    QByteArray log;
    for (const QFileInfo& entry : QDir(table + "/_delta_log").entryInfoList({"*.json"})) {
        log += contentsOf(entry.filePath());
    }
    for (const QString& name : QDir(table).entryList(QDir::Files | QDir::Hidden)) {
        QVERIFY2(log.contains(name.toUtf8()), qPrintable(name + " is left over"));
    }
}

void DurabilityTest::anUnwritableFolderFailsTheRunAndChangesNothing() {
    for (const QString folder : {"", "/_delta_log"}) {
        const TestWorkspace workspace;
        const QString dataflow = numberedLoads(workspace, true);
        const QString table = workspace.path("Lake.Lakehouse/Tables/T");
        runMillrace({"refresh", dataflow});
        const QStringList files = QDir(table).entryList(QDir::Files | QDir::Hidden);
        const QFile::Permissions usual = QFile::permissions(table + folder);
        QFile::setPermissions(table + folder, QFile::ReadOwner | QFile::ExeOwner);
        QProcess process;
        process.setChildProcessModifier([] { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); }); // Root could write anyway.
        startMillrace(process, {"refresh", dataflow, "--set", "Run=1", "--json"});
        const Finished refused = finish(process);
        QFile::setPermissions(table + folder, usual);
        QCOMPARE(refused.json()["status"], "failed");
        QVERIFY2(refused.output.contains("Permission denied"), qPrintable(refused.output));
        QCOMPARE(QDir(table).entryList(QDir::Files | QDir::Hidden), files);
        QCOMPARE(judge({"counts", "run", table}).output.trimmed(), wholeLoad(0));
        QCOMPARE(runMillrace({"refresh", dataflow}).status, 0);
    }
}

void DurabilityTest::appendsFromSeveralProcessesAllLand() {
    const TestWorkspace workspace;
    std::array<QProcess, 4> processes;
    for (size_t run = 0; run < processes.size(); ++run) {
        startMillrace(processes.at(run), {"refresh", appendingQueries(workspace, int(run))});
    }
    for (QProcess& process : processes) {
        const Finished done = finish(process);
        QVERIFY2(done.status == 0, qPrintable(done.errors));
    }
    QCOMPARE(judge({"counts", "run", workspace.path("Lake.Lakehouse/Tables/T")}).output.trimmed(), "0:5 1:5 2:5 3:5");
}

const bool durabilityRegistered = registerSuite<DurabilityTest>();

} // namespace millrace::test

#include "durability_test.moc"
