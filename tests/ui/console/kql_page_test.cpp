#include "runtime/load/accelerate/filler.h"
#include "tests/support/program.h"
#include "tests/support/servers/object_server.h"
#include "tests/support/suite.h"
#include "tests/ui/support/grid_gestures.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/code/code_editor.h"
#include "ui/kit/widgets/row_list.h"

#include <QMenu>
#include <QTest>

namespace millrace::test {
namespace {

QString statusOf(const TestWindow& window) {
    const auto* list = window.visible<ui::RowList>("Shortcuts");
    return list == nullptr || list->rows().empty() ? QString() : list->rows()[0].detail;
}

} // namespace

class KqlPageTest : public QObject {
    Q_OBJECT

private slots:
    void aShortcutIsMadeAcceleratedAndKeptUp();
    void aShortcutToS3IsAcceleratedWithTheKeyThatWasTyped();
    void queriesAreCompletedRunDrawnAndSaved();
    void runsAndSharesAreCharted();
};

void KqlPageTest::aShortcutIsMadeAcceleratedAndKeptUp() {
    const TestWorkspace workspace;
    const QString dataflow = workspace.dataflow("[Load] shared Sales = #table({\"n\"}, {{20}, {22}});", {}, "Append");
    runMillrace({"refresh", dataflow});
    const QString database = createItem(workspace.path(), ItemKind::KqlDatabase, "Db");
    const TestWindow window(workspace.path());
    window.clickRow("Workspace", "Db");
    window.click("New shortcut");
    window.fill("Delta folder", "nowhere");
    window.click("Create");
    QTRY_VERIFY(window.labels().contains("There is no Delta table"));
    window.clickRow("Tables of this workspace", "Sales");
    QVERIFY(window.visible<QCheckBox>("Accelerate")->isChecked());
    window.click("Create");
    QTRY_COMPARE(window.cell("Result", 1), "22");
    QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).startsWith("Accelerated, "), 20'000);

    const QString before = statusOf(window);
    runMillrace({"refresh", dataflow});
    QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).startsWith("Accelerated, ") && statusOf(window) != before, 20'000);
    window.click("Run");
    QTRY_VERIFY(window.labels().contains("from the cache of 2 files"));

    window.clickRow("Shortcuts", "Sales");
    QCOMPARE(window.visible<QSpinBox>("Hot period")->value(), 36'500);
    window.fill("Hot period", "30");
    window.click("Accelerate");
    window.click("OK");
    QTRY_COMPARE(statusOf(window), "Not accelerated");
    QCOMPARE(Shortcuts(database).existing("Sales").policy.value().hot, 30 * kql::ticksPerDay);
    QTRY_VERIFY(!QFile::exists(cachesFolder(database) + "/Sales"));
}

void KqlPageTest::aShortcutToS3IsAcceleratedWithTheKeyThatWasTyped() {
    if (!Minio::isInstalled()) {
        QSKIP("MinIO is not installed.");
    }
    const Minio minio;
    const TestWorkspace theirs;
    placeStore(theirs, "s3://lake/gold", minio.url());
    QCOMPARE(runMillrace({"refresh", theirs.dataflow("[Load] shared Sales = #table({\"n\"}, {{20}, {22}});")}).status,
             0);
    qunsetenv("AWS_ACCESS_KEY_ID");

    const TestWorkspace workspace;
    createItem(workspace.path(), ItemKind::KqlDatabase, "Db");
    const TestWindow window(workspace.path());
    window.clickRow("Workspace", "Db");
    window.click("New shortcut");
    window.fill("Delta folder", "s3://lake/gold/Tables/Sales");
    window.fill("Endpoint", minio.url());
    window.pick("Sign in", "Access key");
    window.fill("Access key id", Minio::keyId);
    window.fill("Secret", Minio::secret);
    window.visible<QCheckBox>("Save in the system keychain")->setChecked(false);
    window.click("Create");
    QTRY_COMPARE(window.cell("Result", 1), "22");
    QTRY_VERIFY2_WITH_TIMEOUT(statusOf(window).startsWith("Accelerated, "), qPrintable(statusOf(window)), 20'000);
    window.click("Run");
    QTRY_VERIFY2(window.labels().contains("from the cache of 1 file"), qPrintable(window.labels()));
}

void KqlPageTest::queriesAreCompletedRunDrawnAndSaved() {
    const TestWorkspace workspace;
    const QString database = createItem(workspace.path(), ItemKind::KqlDatabase, "Db");
    const TestWindow window(workspace.path());
    window.clickRow("Workspace", "Db");
    window.type("KQL", "print 1 | wher x");
    window.click("Run");
    QTRY_VERIFY(window.labels().contains("no operator 'wher'"));
    window.click("Go to line 1");
    auto* editor = window.visible<ui::CodeEditor>();
    QCOMPARE(editor->selection().begin, 10);

    window.type("KQL", "range Number from 1 to 3 step 1 | extend y = 2 * Num");
    QTest::keyClick(editor->focusProxy(), Qt::Key_Space, Qt::ControlModifier);
    QTRY_COMPARE(window.cell("Suggestions", 0), "Number");
    QTest::keyClick(editor->focusProxy(), Qt::Key_Tab);
    editor->insert(" | render linechart");
    QTest::keyClick(editor->focusProxy(), Qt::Key_Return, Qt::ShiftModifier);
    QTRY_VERIFY(window.visible<QWidget>("Chart") != nullptr);
    window.click("Export picture…");
    auto* picker = window.visible<QFileDialog>();
    picker->findChild<QLineEdit*>()->setText(workspace.path("line"));
    static_cast<QDialog*>(picker)->accept();
    QTRY_COMPARE(QImage(workspace.path("line.png")).width(), 2200);
    auto* views = window.visible<QTabBar>("Views of the result");
    QTest::mouseClick(views, Qt::LeftButton, {}, views->tabRect(0).center());
    QCOMPARE(window.cell("Result", 2, 1), "6");

    QTRY_VERIFY(contentsOf(database + "/Queries.kql").endsWith("Number | render linechart"));
    workspace.write("Db.KQLDatabase/Queries.kql", "print 'from elsewhere'");
    editor->insert(" ");
    QTRY_COMPARE(QDir(database).entryList({"*.kql"}).size(), 2);
    QCOMPARE(contentsOf(QDir(database).entryInfoList({"Queries (*"}).at(0).filePath()), "print 'from elsewhere'");
}

void KqlPageTest::runsAndSharesAreCharted() {
    const TestWorkspace workspace;
    runMillrace({"refresh", workspace.dataflow("[Load] shared Sales = #table({\"n\"}, {{20}, {22}});")});
    createItem(workspace.path(), ItemKind::KqlDatabase, "Db");
    TestWindow window(workspace.path());
    window.clickRow("Workspace", "Db");
    const auto buttons = window.visible<ui::CodeEditor>()->window()->findChildren<QPushButton*>();
    const auto examples =
        std::ranges::find_if(buttons, [](const QPushButton* each) { return each->text().endsWith("Query the runs"); });
    QVERIFY(examples != buttons.end());
    (*examples)->menu()->actions().last()->trigger();
    QTRY_VERIFY(window.labels().contains("1 row in"));
    window.takePicture("kql-runs");
    window.type("KQL", "datatable(k: string, n: long)['North', 50, 'South', 30, 'East', 15, 'West', 5] | render "
                       "piechart with (title = 'Sales')");
    window.click("Run");
    QTRY_VERIFY(window.labels().contains("4 rows in"));
    QVERIFY(window.visible<QWidget>("Chart") != nullptr);
    window.takePicture("kql-pie");
    window.type("KQL", "range x from 0 to 999 step 1 | extend t = datetime(2024-01-01) + x * 1h, k = iff(x % 3 == 0, "
                       "'a', 'b') | make-series sum(x) on t step 3d by k | render areachart with (kind = stacked)");
    window.click("Run");
    QTRY_VERIFY(window.labels().contains("2 rows in"));
    QVERIFY(window.visible<QWidget>("Chart") != nullptr);
    window.takePicture("kql-area");
}

const bool kqlPageRegistered = registerSuite<KqlPageTest>();

} // namespace millrace::test

#include "kql_page_test.moc"
