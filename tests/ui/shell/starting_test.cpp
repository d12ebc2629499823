#include "model/dataflow/dataflow.h"
#include "tests/support/suite.h"
#include "tests/ui/support/test_window.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using test::TestWindow;
using test::TestWorkspace;

constexpr auto twoQueries = R"m(
shared #"Net sales" = #table(type table [N = number], {{7}, {8}});
shared Other = #table(type table [N = number], {{9}});
)m";

void drop(TestWindow& window, const QString& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(path)});
    const QPoint at = window.rect().center();
    QDragEnterEvent enter(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QDropEvent release(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &release);
}

class StartingTest : public QObject {
    Q_OBJECT

private slots:
    void aWorkspaceADataflowAndALakehouseAreCreated() {
        const QTemporaryDir documents;
        const TestWindow window({});
        window.click("New workspace");
        window.fill("Name", "Shop");
        window.fill("Location", documents.path());
        window.click("OK");
        window.click("New dataflow");
        window.fill("Name", "In/out");
        window.click("OK");
        QVERIFY(window.labels().contains("A name cannot hold"));
        window.fill("Name", "Sales");
        window.click("OK");
        QTRY_VERIFY(window.windowTitle().contains("Sales – Shop"));
        QVERIFY(Dataflow::load(documents.filePath("Shop/Sales.Dataflow")).queries().empty());

        window.clickMenu("New item", {"New lakehouse"});
        window.click("OK");
        QTRY_COMPARE(window.cell("Workspace", 1), "Lakehouse1");
        window.clickMenu("New item", {"New dataflow"});
        window.fill("Name", "SALES");
        window.click("OK");
        QVERIFY(window.labels().contains("already has SALES.Dataflow"));
    }

    void aQueryIsSentToANewLakehouseAndItsTableOpens() {
        const TestWorkspace workspace;
        const TestWindow window(workspace.addDataflow("Sales", twoQueries));
        window.clickMenu("Destination", {"Data destination"});
        QCOMPARE(window.visible<QLineEdit>("Table")->text(), "Net_sales");
        window.pick("Store", "New lakehouse…");
        window.fill("Name of the store", "Gold");
        window.click("OK");
        QCOMPARE(window.cell("Data destination", 0), "Gold › Net_sales");
        window.click("Refresh");
        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("succeeded"), 30'000);

        const QAbstractItemModel* items = window.visible<QTreeView>("Workspace")->model();
        QTRY_COMPARE(items->rowCount(items->index(1, 0)), 1);
        window.clickRow("Workspace", "Net_sales");
        QVERIFY(window.labels().contains("Gold › Net_sales"));
        QVERIFY(window.visible<QAbstractItemView>("Applied steps") == nullptr);
        QTRY_COMPARE(window.cell("Preview", 1), "8");
    }

    void twoQueriesCannotLoadOneTableAndADestinationCanBeRemoved() {
        const TestWorkspace workspace;
        const QString folder = workspace.addDataflow("Sales", twoQueries);
        const TestWindow window(folder);
        window.clickMenu("Destination", {"Data destination"});
        window.click("OK");
        window.clickRow("Queries", "Other");
        window.clickMenu("Destination", {"Data destination"});
        window.fill("Table", "net_sales");
        window.click("OK");
        QVERIFY(window.labels().contains("“Net sales” already loads this table"));
        window.visible<QDialog>()->reject();

        window.clickRow("Queries", "Net sales");
        window.clickMenu("Destination", {"Data destination"});
        window.click("Remove destination");
        window.click("Save");
        QVERIFY(test::contentsOf(folder + "/mashup.pq").endsWith(twoQueries));
    }

    void aFileDroppedOnAnEmptyWorkspaceStartsADataflow() {
        const TestWorkspace workspace;
        workspace.write("orders.csv", "id,item\n1,tea\n2,jam\n");
        TestWindow window(workspace.path());
        drop(window, workspace.path("orders.csv"));
        window.fill("Name", "Sales");
        window.click("OK");
        QTRY_VERIFY(window.windowTitle().contains("Sales") && window.visible<QDialog>() != nullptr);
        auto* ok = window.visible<QDialog>()->findChild<QPushButton*>("ok");
        QTRY_VERIFY_WITH_TIMEOUT(ok->isEnabled(), 20'000);
        QTest::mouseClick(ok, Qt::LeftButton);
        QTRY_COMPARE(window.cell("Queries", 0), "orders");
        QTRY_COMPARE(window.cell("Preview", 1, 1), "jam");
    }

    void aDroppedDataflowOpens() {
        const TestWorkspace workspace;
        TestWindow window({});
        drop(window, workspace.addDataflow("Sales", twoQueries));
        QTRY_COMPARE(window.cell("Preview", 0), "7");
    }
};

const bool registered = test::registerSuite<StartingTest>();

} // namespace
} // namespace millrace::ui

#include "starting_test.moc"
