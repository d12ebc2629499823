#include "runtime/load/preview/preview.h"
#include "tests/support/suite.h"
#include "tests/ui/support/get_data_gestures.h"
#include "tests/ui/support/grid_gestures.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::ui {
namespace {

using namespace test;
using Part = ColumnHeader::Part;

/// From the welcome page to a refreshed table, by mouse and keyboard, with no M typed.
class WholeDataflowTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestWorkspace> files_; ///< Only a folder for the sources, and for the new workspace.
    std::unique_ptr<TestWindow> window_;

    /// Sends the selected query to a new lakehouse, refreshes, and reads the table from the disk.
    QString refreshedRows(const QString& table) const {
        clickTab(*window_, "Home");
        window_->click("Add destination");
        window_->pick("Store", "New lakehouse…");
        window_->fill("Name of the store", "Gold");
        window_->fill("Table", table);
        confirm(*window_);
        window_->click("Refresh");
        if (!QTest::qWaitFor([&] { return window_->labels().contains("Run 1 succeeded"); }, 60'000)) {
            return window_->labels();
        }
        Preview stored = Previewer().preview(TableFolder{files_->path("Shop/Gold.Lakehouse/Tables/" + table)}, 100, {});
        std::ranges::sort(stored.rows, {},
                          [](const std::vector<PreviewCell>& row) { return row[0].text + row[1].text + row[2].text; });
        return tableText(stored);
    }

private slots:
    void init() {
        files_ = std::make_unique<TestWorkspace>();
        window_ = std::make_unique<TestWindow>(QString());
        window_->click("New workspace");
        window_->fill("Name", "Shop");
        window_->fill("Location", files_->path());
        window_->click("OK");
        window_->click("New dataflow");
        window_->fill("Name", "Sales");
        window_->click("OK");
    }

    void cleanup() { window_.reset(); }

    void aCleanedCsvIsMergedGroupedAndRefreshed() {
        files_->write("orders.csv", "Order,Customer,Amount,Note\n"
                                    "1,  ada ,10.5,\"first,\nof two lines\"\n"
                                    "2,BOB,n/a,\n"
                                    "3,Ada,4.5,\n"
                                    "3,Ada,4.5,sent twice\n"
                                    "4,cy,7,\n"
                                    "5,bob ,20,\n"
                                    "6,test,999,\n"
                                    "7,dee,1,unknown customer\n");
        files_->write("customers.json", R"([{"Name": "Ada", "City": "Oslo"}, {"Name": "Bob", "City": "Lyon"},
                                            {"Name": "Cy", "City": "Oslo"}, {"Name": "Eve", "City": "Graz"}])");
        const TestWindow& window = *window_;
        getData(window, "JSON", files_->path("customers.json"));
        getData(window, "Text/CSV", files_->path("orders.csv"));

        chooseForColumn(window, "Note", {"Remove columns"});
        chooseForColumn(window, "Order", {"Remove duplicates"});
        chooseForColumn(window, "Customer", {"Transform column", "Format", "Trim"});
        chooseForColumn(window, "Customer", {"Transform column", "Format", "Capitalize each word"});
        TestWindow::chooseFromMenu([&] { clickHeading(window, "Amount", Part::Type); }, {"Decimal number"});
        chooseForColumn(window, "Amount", {"Remove errors"});
        clickHeading(window, "Customer", Part::Button);
        window.clickRow("Values", "Test");
        window.click("OK");
        QCOMPARE(rowsShown(window), "Order Customer Amount / 1 Ada 10.5 / 3 Ada 4.5 / 4 Cy 7 / 5 Bob 20 / 7 Dee 1");

        window.clickMenu("Combine", {"Merge queries"});
        window.pick("Query to merge with", "customers");
        selectColumns(window, {"Customer"}, "First table");
        selectColumns(window, {"Name"}, "Second table");
        QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("4 of 5 rows of the first table, and 3 of 4"), 20'000);
        window.click("Inner");
        confirm(window);
        clickHeading(window, "customers", Part::Button);
        window.clickRow("Columns to expand", "Name");
        confirm(window);

        selectColumns(window, {"City"});
        window.click("Group by");
        window.click("Add a row");
        window.pick("Operation 2", "Sum");
        window.pick("Column 2", "Amount");
        window.fill("New column name 2", "Total");
        confirm(window);
        QCOMPARE(rowsShown(window), "City Count Total / Oslo 3 22 / Lyon 1 20");
        QCOMPARE(refreshedRows("ByCity"), "City Count Total / Lyon 1 20 / Oslo 3 22");
    }

    void aFolderIsCombinedUnpivotedAndRefreshed() {
        files_->write("stores/north.csv", "Product,Jan,Feb\ntea,1,2\njam,3,\n");
        files_->write("stores/south.csv", "Product,Feb,Mar\nmilk,5,6\n");
        const TestWindow& window = *window_;
        getData(window, "Folder", files_->path("stores"));

        selectColumns(window, {"Source.Name"});
        clickTab(window, "Transform");
        window.clickMenu("Extract", {"Text before delimiter"});
        window.pick("Delimiter", "Custom");
        window.fill("Custom delimiter", ".");
        confirm(window);
        selectColumns(window, {"Source.Name"});
        QTest::keyClick(window.focusWidget(), Qt::Key_F2);
        QTest::keyClicks(window.focusWidget(), "Store");
        QTest::keyClick(window.focusWidget(), Qt::Key_Return);

        selectColumns(window, {"Store", "Product"});
        window.clickMenu("Unpivot", {"Unpivot other columns"});
        selectColumns(window, {"Attribute"});
        window.clickMenu("Format", {"Uppercase"});
        QCOMPARE(rowsShown(window), "Store Product Attribute Value / north tea JAN 1 / north tea FEB 2 / north jam JAN "
                                    "3 / south milk FEB 5 / south milk MAR 6");
        QCOMPARE(refreshedRows("Monthly"), "Store Product Attribute Value / north jam JAN 3 / north tea FEB 2 / north "
                                           "tea JAN 1 / south milk FEB 5 / south milk MAR 6");
    }
};

const bool registered = test::registerSuite<WholeDataflowTest>();

} // namespace
} // namespace millrace::ui

#include "whole_dataflow_test.moc"
