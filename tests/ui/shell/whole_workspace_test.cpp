#include "runtime/connectors/workspace/workspace_settings.h"
#include "runtime/load/notifications/recipients.h"
#include "tests/support/program.h"
#include "tests/support/servers/web_server.h"
#include "tests/support/suite.h"
#include "tests/support/test_workspace.h"
#include "tests/ui/support/grid_gestures.h"
#include "tests/ui/support/list_gestures.h"
#include "ui/runs/timeline/timeline_view.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QTest>
#include <QtWidgets>

namespace millrace::test {

// Declared first, because moc loses its way in raw strings.
class WholeWorkspaceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase();
    void cleanupTestCase();
    void theSampleRefreshesAsOneAndThenOnlyWhatChanged();
    void aFailureHasABadgeAndTellsTheDesktop();
    void checksAreSetFromAColumnAndShowTheirRows();
    void anEmptiedTableStandsOutAndIsRestored();
    void environmentsAndRecipientsAreSetInDialogs();
};

namespace {

constexpr int timeoutMs = 30'000;

/// Stands in for the desktop's service of notifications.
class Desktop : public QDBusVirtualObject {
public:
    QString introspect(const QString& /*path*/) const override { return {}; }

    bool handleMessage(const QDBusMessage& message, const QDBusConnection& /*connection*/) override {
        const std::scoped_lock lock(mutex_);
        shown_ << message.signature() + ' ' + message.arguments().value(3).toString() + ' ' +
                      message.arguments().value(4).toString();
        return true;
    }

    QStringList shown() const {
        const std::scoped_lock lock(mutex_);
        return shown_;
    }

private:
    mutable std::mutex mutex_;
    QStringList shown_;
};

QProcess& bus() {
    static QProcess process;
    return process;
}

void writeLayers(const TestWorkspace& workspace) {
    workspace.write("orders.csv", "id,state\n1,open\n2,paid\n");
    workspace.namedDataflow(
        "Bronze", R"([Load] shared Orders = Table.PromoteHeaders(Csv.Document(File.Contents("orders.csv")));)");
    workspace.namedDataflow("Silver", R"(shared State = "open" meta [IsParameterQuery = true, Type = type text];
        [Load] shared Open = Table.SelectRows(Lake("Orders"), each [state] = State);)");
}

/// What a screen reader says of the row with that text.
QString descriptionOf(const TestWindow& window, const QString& view, const QString& text, int skipped = 0) {
    for (int row = 0; !window.cell(view, row).isNull(); ++row) {
        if (window.cell(view, row) == text && skipped-- == 0) {
            return window.cell(view, row, 0, Qt::ToolTipRole);
        }
    }
    return {};
}

void awaitLabel(const TestWindow& window, const QString& text) {
    if (!QTest::qWaitFor([&] { return window.labels().contains(text); }, timeoutMs)) {
        throw Failure("No label says " + text + ": " + window.labels());
    }
}

const bool registered = registerSuite<WholeWorkspaceTest>();

} // namespace

void WholeWorkspaceTest::initTestCase() {
    bus().start("dbus-daemon", {"--session", "--nofork", "--print-address"});
    QVERIFY(bus().waitForReadyRead());
    qputenv("DBUS_SESSION_BUS_ADDRESS", bus().readLine().trimmed());
}

void WholeWorkspaceTest::cleanupTestCase() {
    bus().terminate();
    QVERIFY(bus().waitForFinished());
}

void WholeWorkspaceTest::theSampleRefreshesAsOneAndThenOnlyWhatChanged() {
    const QTemporaryDir folder;
    TestWindow window(folder.path());
    window.openSamples(folder.path(), "Three layers");
    QTRY_VERIFY_WITH_TIMEOUT(descriptionOf(window, "Lineage", "States").contains("not refreshed yet"), timeoutMs);
    window.click("Refresh workspace");
    awaitLabel(window, "Run 1 succeeded");
    QStringList lanes;
    for (const ui::Lane& lane : window.visible<ui::TimelineView>()->timeline()->lanes) {
        lanes << lane.label;
    }
    QCOMPARE(lanes.join(' '), "Bronze RawFlights RawAirports Silver Airports Flights Gold Routes States");
    QTRY_VERIFY(descriptionOf(window, "Lineage", "States", 1).contains("Gold · just now"));
    window.takePicture("lineage");
    window.click("Refresh what changed");
    awaitLabel(window, "6 unchanged");
}

void WholeWorkspaceTest::aFailureHasABadgeAndTellsTheDesktop() {
    Desktop desktop;
    QDBusConnection service =
        QDBusConnection::connectToBus(qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS"), "desktop");
    QVERIFY(service.registerService("org.freedesktop.Notifications"));
    QVERIFY(service.registerVirtualObject("/org/freedesktop/Notifications", &desktop));
    const auto leaving = qScopeGuard([&] { service.unregisterObject("/org/freedesktop/Notifications"); });
    const TestWorkspace workspace;
    writeLayers(workspace);
    runMillrace({"refresh", workspace.path()});
    const TestWindow window(workspace.path("Silver.Dataflow"));
    window.click("Lineage");
    awaitLabel(window, "Run 1 succeeded");

    QWidget other;
    other.show();
    other.activateWindow();
    QTRY_VERIFY(!window.isActiveWindow());
    QFile::remove(workspace.path("orders.csv"));
    runMillrace({"refresh", workspace.path()});
    QTRY_COMPARE(desktop.shown(), QStringList("susssasa{sv}i Workspace: run 2 failed Failed: Bronze/Orders"));
    QVERIFY(descriptionOf(window, "Workspace", "Bronze").contains("Run 2 failed"));
    QVERIFY(descriptionOf(window, "Workspace", "Silver").contains("Run 2 skipped a query"));
    QTRY_VERIFY(descriptionOf(window, "Lineage", "Open", 1).contains("Out of date: run 2 did not load it"));

    window.click("Open query");
    QTRY_COMPARE(dataflowIn(window).name(), "Bronze");
    writeLayers(workspace);
    window.clickMenuBar("Refresh", {"Refresh with what it feeds"});
    awaitLabel(window, "Run 3 succeeded");
    QTRY_VERIFY(!descriptionOf(window, "Workspace", "Silver").contains("Run"));
    QCOMPARE(desktop.shown().size(), 1);
}

void WholeWorkspaceTest::checksAreSetFromAColumnAndShowTheirRows() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    TestWindow window(workspace.path("Bronze.Dataflow"));
    chooseForColumn(window, "id", {"Add a check", "Unique"});
    QCOMPARE(window.cell("Checks and time limit", 0), "Checks: id is unique");
    chooseForColumn(window, "state", {"Add a check", "Accepted values…"});
    QCOMPARE(window.visible<QPlainTextEdit>("Values, one on each line")->toPlainText(), "open\npaid");
    window.clickMenu("Add a check", {"In a range"});
    window.click("OK");
    QVERIFY(window.labels().contains("Tick the columns to check."));
    window.click("Remove");
    window.takePicture("checks");
    window.click("OK");
    window.clickRow("Checks and time limit", "Time limit: none");
    window.fill("Time limit in seconds", "90");
    window.click("OK");
    refreshIn(window, 1);
    const Query saved = Dataflow::load(workspace.path("Bronze.Dataflow")).query("Orders");
    QCOMPARE(saved.checks.size(), 2U);
    QCOMPARE(saved.timeLimitSeconds.value_or(0), 90);

    workspace.write("orders.csv", "id,state\n1,open\n2,lost\n");
    window.click("Refresh");
    awaitLabel(window, "Run 2 failed");
    window.click("Show rows");
    QTRY_COMPARE(window.cell("Rows that failed", 0, 1), "lost");
}

void WholeWorkspaceTest::anEmptiedTableStandsOutAndIsRestored() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    TestWindow window(workspace.path("Bronze.Dataflow"));
    refreshIn(window, 1);
    workspace.write("orders.csv", "id,state\n");
    window.click("Refresh");
    awaitLabel(window, "Run 2 succeeded, but emptied a table");
    awaitLabel(window, "It emptied 'Lake › Orders', which had 2 rows.");
    QTRY_VERIFY(descriptionOf(window, "Workspace", "Bronze").contains("emptied a table"));

    window.clickRow("Workspace", "Orders");
    window.visible<QTabBar>("Views of the store")->setCurrentIndex(1);
    QTRY_COMPARE(window.cell("Versions", 1, 5), "2");
    QVERIFY(!window.visible<QPushButton>("Restore…")->isEnabled());
    window.clickRow("Versions", "0");
    QTRY_COMPARE(window.cell("Preview", 1, 1), "paid");
    window.takePicture("table-history");
    window.answerNext("Restore");
    window.click("Restore…");
    QTRY_COMPARE(window.cell("Versions", 0, 2), "Restore of version 0");
    window.click("Compact");
    awaitLabel(window, "There are no small files to merge.");
    window.visible<QTabBar>("Views of the store")->setCurrentIndex(0);
    QTRY_COMPARE(window.cell("Preview", 1, 1), "paid");
}

void WholeWorkspaceTest::environmentsAndRecipientsAreSetInDialogs() {
    const TestWorkspace workspace;
    writeLayers(workspace);
    const WebServer hook([](const Asked&) { return Answer{"ok"}; });
    const TestWindow window(workspace.path());
    window.clickMenuBar("Refresh", {"Options…"});
    window.fill("Concurrent evaluations", "3");
    window.fill("Webhook address", hook.url("/hook"));
    window.click("Send a test");
    awaitLabel(window, "The test was sent.");
    window.fill("To", "bi@example.com");
    window.click("OK");
    awaitLabel(window, "Mail needs a server");
    window.visible<QLineEdit>("To")->clear();
    window.click("OK");
    QCOMPARE(Recipients::of(workspace.path()).webhook, hook.url("/hook"));
    QCOMPARE(workspaceLimit(workspace.path()).value_or(0), 3);

    setEnvironments(workspace.path(), {{"prod", {}}});
    window.clickMenuBar("Refresh", {"Environments…"});
    QCOMPARE(window.cell("Values", 0, 1), "open");
    window.visible<QTableWidget>("Values")->item(0, 2)->setText("paid");
    window.pick("Refreshes from this window use", "prod");
    window.click("OK");
    awaitLabel(window, "Environment: prod");
    window.click("Refresh workspace");
    awaitLabel(window, "Run 1 succeeded");
    window.clickRow("Workspace", "Open");
    QTRY_COMPARE(window.cell("Preview", 0, 1), "paid");
}

} // namespace millrace::test

#include "whole_workspace_test.moc"
