#include "runtime/platform/timers.h"
#include "tests/support/servers/mock_systemd.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"
#include "tests/ui/support/test_window.h"

#include <QClipboard>
#include <QTest>

namespace millrace::test {
namespace {

class ScheduleTest : public QObject {
    Q_OBJECT

private slots:
    void setsChangesAndRemovesATimer() {
        const MockSystemd systemd;
        const TestWorkspace workspace;
        const QString dataflow = workspace.addDataflow("Sales", "shared A = 1;");
        const TestWindow window(dataflow);
        window.click("Schedule");
        window.fill("Times", "7:15, noon");
        QVERIFY(window.labels().contains("“noon” is not a time"));
        QVERIFY(!window.visible<QPushButton>("OK")->isEnabled());
        window.fill("Times", "7:15, 12:00");
        window.click("Sat");
        window.click("Sun");
        window.click("OK");
        QTRY_VERIFY(window.labels().contains("Schedule: at 07:15 and 12:00 on weekdays"));

        window.click("Schedule");
        QTRY_COMPARE(window.visible<QLineEdit>("Times")->text(), "07:15, 12:00");
        window.pick("Repeat", "Every 2 hours");
        window.click("OK");
        QCOMPARE(platform::timetableOf(dataflow), Timetable({.everyMinutes = 120, .days = {1, 2, 3, 4, 5}}));

        window.click("Schedule");
        window.click("Remove the schedule");
        QTRY_VERIFY(!window.labels().contains("Schedule: "));
        QVERIFY(!QFile::exists(platform::timerFile(dataflow)));
    }

    void withoutSystemdItOffersLinesForCron() {
        const MockSystemd systemd;
        systemd.refuse("Failed to connect to bus");
        const TestWorkspace workspace;
        const QString dataflow = workspace.addDataflow("Sales", "shared A = 1;");
        const TestWindow window(dataflow);
        window.click("Schedule");
        window.pick("Repeat", "Every 15 minutes");
        QVERIFY(window.labels().contains("No systemd session"));
        window.click("Copy");
        QVERIFY(QApplication::clipboard()->text().startsWith("*/15 * * * * '" MILLRACE_PROGRAM "' refresh "));
        QVERIFY(!QFile::exists(platform::timerFile(dataflow)));
    }
};

const bool registered = registerSuite<ScheduleTest>();

} // namespace
} // namespace millrace::test

#include "schedule_test.moc"
