#include "runtime/platform/timers.h"

#include "runtime/load/dataflows/dataflow_folders.h"
#include "tests/model/failure_of.h"
#include "tests/support/program.h"
#include "tests/support/servers/mock_systemd.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"

#include <QTest>

namespace millrace::test {

class TimersTest : public QObject {
    Q_OBJECT

private slots:
    void setsAndRemovesATimer();
    void changingATimerStartsNoRefresh();
    void aRefusalLeavesTheScheduleAsItWas();
    void followsARenamedDataflow();
    void aCrontabLineRefreshesWithItsTrigger();
};

namespace {

using namespace platform;

const Timetable hourly{.everyMinutes = 60};

QString serviceOf(const QString& dataflow) {
    return contentsOf(timerFile(dataflow).replace(".timer", ".service"));
}

} // namespace

void TimersTest::setsAndRemovesATimer() {
    const MockSystemd systemd;
    const TestWorkspace workspace;
    const QString dataflow = workspace.addDataflow("100% \"net\" $HOME", "shared A = 1;");
    const QString timer = QFileInfo(timerFile(dataflow)).fileName();
    QVERIFY(timer.startsWith("millrace-100-net-home-"));
    QVERIFY(!timetableOf(dataflow));

    setTimer(dataflow, hourly, "/opt/my tools/millrace");
    QCOMPARE(systemd.takeCalls(),
             QStringList({"--user enable " + timer, "--user clean --what=state " + timer, "--user start " + timer}));
    QCOMPARE(timetableOf(dataflow + '/'), hourly);
    QVERIFY(serviceOf(dataflow).endsWith("ExecStart=:\"/opt/my tools/millrace\" refresh \"" + workspace.path() +
                                         "/100%% \\\"net\\\" $HOME.Dataflow\" --trigger schedule\n"));

    removeTimer(dataflow);
    QCOMPARE(systemd.takeCalls(), QStringList{"--user disable --now " + timer});
    QVERIFY(QDir(QFileInfo(timerFile(dataflow)).path()).entryList({"millrace-100-*"}).isEmpty());
}

void TimersTest::changingATimerStartsNoRefresh() {
    const MockSystemd systemd;
    const TestWorkspace workspace;
    const QString dataflow = workspace.addDataflow("A", "shared A = 1;");
    setTimer(dataflow, hourly, "/usr/bin/millrace");
    systemd.ageStamps();
    setTimer(dataflow, {.everyMinutes = 5}, "/usr/bin/millrace");
    QVERIFY(!systemd.hasElapsedAtOnce());

    systemd.ageStamps();
    removeTimer(dataflow);
    setTimer(dataflow, hourly, "/usr/bin/millrace");
    QVERIFY(!systemd.hasElapsedAtOnce());
    QVERIFY(contentsOf(timerFile(dataflow)).contains("Persistent=true"));
}

void TimersTest::aRefusalLeavesTheScheduleAsItWas() {
    const MockSystemd systemd;
    const TestWorkspace workspace;
    const QString dataflow = workspace.addDataflow("A", "shared A = 1;");
    setTimer(dataflow, hourly, "/usr/bin/millrace");
    QVERIFY(hasTimers());

    systemd.refuse("Failed to connect to bus");
    QVERIFY(!hasTimers());
    QVERIFY(failureOf([&] { setTimer(dataflow, {.everyMinutes = 5}, "/usr/bin/millrace"); }).contains("to bus"));
    QVERIFY(failureOf([&] { deleteDataflow(dataflow); }).contains("to bus"));
    QCOMPARE(timetableOf(dataflow), hourly);
    QVERIFY(QFile::exists(dataflow));
}

void TimersTest::followsARenamedDataflow() {
    const MockSystemd systemd;
    const TestWorkspace workspace;
    const QString before = workspace.addDataflow("Before", "shared A = 1;");
    setTimer(before, hourly, "/usr/bin/millrace");
    const QString after = renameDataflow(before, "After");
    QCOMPARE(timetableOf(after), hourly);
    QVERIFY(serviceOf(after).contains("/After.Dataflow\""));
    QVERIFY(!timetableOf(before));
}

void TimersTest::aCrontabLineRefreshesWithItsTrigger() {
    const TestWorkspace workspace;
    const QString dataflow = workspace.addDataflow("100% `id` $HOME", "shared A = #table({\"a\"}, {{1}});");
    const QString line = crontabLines(dataflow, hourly, QCoreApplication::applicationDirPath() + "/millrace");
    QVERIFY(line.startsWith("0 */1 * * * '"));
    QCOMPARE(line.count('%'), line.count("\\%"));

    // As cron hands it to the shell, but with nothing sent to the system's log.
    QProcess shell;
    shell.start("sh", {"-c", line.section(' ', 5).replace("\\%", "%").section('|', 0, 0)});
    QCOMPARE(finish(shell).status, 0);
    QCOMPARE(runMillrace({"runs", workspace.path(), "--json"}).json()[0]["trigger"].toString(), "schedule");

    QVERIFY(failureOf([&] { crontabLines(workspace.path("a\nb"), hourly, "millrace"); }).contains("line break"));
}

const bool registered = registerSuite<TimersTest>();

} // namespace millrace::test

#include "timers_test.moc"
