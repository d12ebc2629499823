#include "runtime/load/history/damage.h"
#include "runtime/load/history/history.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"

namespace millrace::test {
namespace {

class HistoryBannerTest : public QObject {
    Q_OBJECT

private slots:
    void theWindowTellsOfADamagedHistoryAndRefreshes() {
        const TestWorkspace workspace;
        const QString dataflow = workspace.addDataflow("Sales", "shared A = #table({\"a\"}, {{1}});");
        workspace.write(".millrace/history.sqlite", QByteArray(5000, 'x'));
        const TestWindow window(dataflow);
        QTRY_VERIFY(window.labels().contains("set aside as " + workspace.path(".millrace/history-damaged-1.sqlite")));
        window.click("Dismiss");
        QVERIFY(!window.labels().contains("set aside as"));
        QCOMPARE(history::damageNotice(workspace.path()), QString());

        window.click("Refresh");
        History history(workspace.path());
        QTRY_VERIFY_WITH_TIMEOUT(history.run(1) && history.run(1)->status == Status::Succeeded, 60'000);
    }
};

const bool registered = registerSuite<HistoryBannerTest>();

} // namespace
} // namespace millrace::test

#include "history_banner_test.moc"
