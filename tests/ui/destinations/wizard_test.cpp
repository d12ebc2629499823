#include "model/edits/destination_edits.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"
#include "tests/ui/support/grid_gestures.h"
#include "tests/ui/support/list_gestures.h"
#include "ui/destinations/mapping_model.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {

class WizardTest : public QObject {
    Q_OBJECT

private slots:
    void aMappedUpsertIntoAWarehouseSetsErrorsAside();
    void anExistingTableShowsWhatDoesNotFit();
    void aQueryIsSentToAFile();
    void aDataflowMadeOnAStoreBindsItsNewQueries();
};

namespace {

using ui::MappingModel;

constexpr auto orders =
    R"(shared Orders = #table(type table [order id = Int64.Type, n = text, note = text], {{1, "5", "a"}, {2, "n/a", "b"}});)";

void tick(const TestWindow& window, int row, int column) {
    auto* view = window.visible<QTableView>("Column mapping");
    view->setCurrentIndex(view->model()->index(row, column));
    QTest::keyClick(view, Qt::Key_Space);
}

} // namespace

void WizardTest::aMappedUpsertIntoAWarehouseSetsErrorsAside() {
    const TestWorkspace workspace;
    const TestWindow window(workspace.addDataflow("Sales", orders));
    window.click("Add destination");
    window.pick("Store", "Dw (warehouse)");
    QTRY_COMPARE(window.cell("Column mapping", 2), "note");
    window.click("Rename for Fabric");
    window.pick("Update method", "Upsert");
    window.pick("Rows with errors", "Set them aside");
    window.click("OK");
    QVERIFY(window.labels().contains("An upsert needs a key"));
    tick(window, 0, MappingModel::KeyColumn);
    tick(window, 2, MappingModel::SourceColumn);
    auto* columns = window.visible<QTableView>("Column mapping");
    QVERIFY(columns->model()->setData(columns->model()->index(1, MappingModel::TypeColumn), "Whole number"));
    window.click("OK");
    QCOMPARE(window.cell("Data destination", 0), "Dw › Orders");
    QCOMPARE(rowsOf(window, "Applied steps"), "Source, Changed column type");
    QVERIFY(window.visible<QCheckBox>("Enable staging")->isChecked());

    refreshIn(window, 1);
    refreshIn(window, 2);
    QVERIFY2(window.labels().contains("1 set aside"), qPrintable(window.labels()));
    QCOMPARE(tableText(Previewer().preview(TableFolder{workspace.path("Dw.Warehouse/Tables/dbo/Orders")}, 9, {})),
             "order_id n / 1 5");

    const DataflowFiles before = dataflowIn(window).files();
    window.clickRow("Data destination", "Dw › Orders");
    QTRY_COMPARE(window.cell("Column mapping", 0, MappingModel::NameColumn), "order_id");
    window.click("OK");
    QVERIFY(dataflowIn(window).files() == before);
}

void WizardTest::anExistingTableShowsWhatDoesNotFit() {
    const TestWorkspace workspace;
    runMillrace(
        {"refresh",
         workspace.dataflow(R"([Load] shared Old = #table({"order id", "n", "more"}, {{1, #time(1, 2, 3), 3}});)")});
    const TestWindow window(workspace.addDataflow("Sales", orders));
    window.click("Add destination");
    window.clickRow("Existing tables", "Old");
    QVERIFY(window.labels().contains("Lake › Old exists already"));
    window.click("Use automatic settings");
    window.pick("Update method", "Append");
    QTRY_VERIFY(window.labels().contains("“n” has another type in the table. “note” is not in the table."));
    window.click("OK");
    const Destination& destination = dataflowIn(window).query("Orders").destinations.at(0);
    QVERIFY(!destination.allowCreation && !destination.dynamicSchema && destination.method == UpdateMethod::Append);
    QVERIFY(!window.visible<QCheckBox>("Enable staging")->isChecked());
}

void WizardTest::aQueryIsSentToAFile() {
    const TestWorkspace workspace;
    const TestWindow window(workspace.addDataflow("Sales", orders));
    window.click("Add destination");
    window.pick("Store", "CSV, Excel or Parquet file");
    window.fill("File", "out/orders.csv");
    window.pick("Delimiter", "Semicolon");
    window.click("OK");
    refreshIn(window, 1);
    QCOMPARE(contentsOf(workspace.path("out/orders.csv")), "order id;n;note\n1;5;a\n2;n/a;b\n");
}

void WizardTest::aDataflowMadeOnAStoreBindsItsNewQueries() {
    const TestWorkspace workspace;
    const TestWindow window(workspace.path());
    window.clickMenu("New item", {"New KQL database"});
    window.click("OK");
    QTRY_COMPARE(window.cell("Workspace", 2), "KQLDatabase1");
    chooseFromContextMenu(window, "Workspace", 2, {"New dataflow"});
    window.click("OK");
    QTRY_VERIFY(window.labels().contains("Default destination: KQLDatabase1"));
    QApplication::clipboard()->setText(R"(#table({"a"}, {{1}}))");
    window.click("Paste queries");
    QCOMPARE(window.cell("Data destination", 0), "KQLDatabase1 › Query");
    window.clickRow("Data destination", "KQLDatabase1 › Query");
    const auto* method = window.visible<QComboBox>("Update method");
    QVERIFY(method->currentText() == "Append" && !method->isEnabled());
    window.click("OK");
    refreshIn(window, 1);
    QVERIFY(QFile::exists(workspace.path("KQLDatabase1.KQLDatabase/Tables/Query/_delta_log")));

    window.clickMenu("Destination", {"Default destination"});
    window.pick("Store", "Lake (lakehouse)");
    QVERIFY(window.labels().contains("Replace, dynamic schema."));
    window.click("OK");
    QCOMPARE(window.cell("Data destination", 0), "Lake › Query");
    window.clickMenu("Destination", {"Default destination"});
    window.click("Remove default");
    QCOMPARE(rowsOf(window, "Queries"), "Query");
    QVERIFY(dataflowIn(window).query("Query").destinations.empty());
}

const bool wizardRegistered = registerSuite<WizardTest>();

} // namespace millrace::test

#include "wizard_test.moc"
