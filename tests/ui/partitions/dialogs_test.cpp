#include "model/dataflow/settings.h"
#include "tests/support/suite.h"
#include "tests/ui/support/list_gestures.h"

#include <QTest>

namespace millrace::test {

class PartitionDialogsTest : public QObject {
    Q_OBJECT

private slots:
    void partitionsAreCountedSavedAndReloaded();
    void namedFiltersClaimRowsInTheirOrder();
    void incrementalRefreshIsWrittenAsFabricWritesIt();
};

namespace {

QString salesIn(const TestWorkspace& workspace) {
    workspace.write("sales.csv", "id,day\n1,2001-01-05\n2,2001-01-06\n3,2001-02-01\n4,\n");
    return workspace.dataflow(R"([Load] shared Sales = Table.TransformColumnTypes(
        Table.PromoteHeaders(Csv.Document(File.Contents("sales.csv"))), {{"id", Int64.Type}, {"day", type date}});)");
}

const bool registered = registerSuite<PartitionDialogsTest>();

} // namespace

void PartitionDialogsTest::partitionsAreCountedSavedAndReloaded() {
    const TestWorkspace workspace;
    const TestWindow window(salesIn(workspace));
    window.clickRow("Partitioning", "Partitions: none");
    QTRY_VERIFY(window.labels().contains("4 rows in 3 partitions of 1 to 2. The remainder has 1 row."));
    QVERIFY(!dataflowIn(window).query("Sales").partitioning);
    window.click("OK");
    QTRY_COMPARE(window.cell("Partitioning", 0), "Partitions: by month of day");
    refreshIn(window, 1);

    workspace.write("sales.csv", "id,day\n3,2001-02-01\n5,2001-02-02\n6,2001-02-03\n");
    window.clickMenu("Destination", {"Partition manager…"});
    QTRY_COMPARE(rowsOf(window, "Stored partitions"), "2001-01, 2001-02, Remainder");
    window.clickRow("Stored partitions", "2001-02");
    window.click("Refresh selected");
    QTRY_VERIFY_WITH_TIMEOUT(window.labels().contains("Run 2 succeeded"), 30'000);
    window.clickMenu("Destination", {"Partition manager…"});
    QTRY_COMPARE(window.cell("Stored partitions", 1, 1), "3");
    QCOMPARE(window.cell("Stored partitions", 0, 1), "2");
}

void PartitionDialogsTest::namedFiltersClaimRowsInTheirOrder() {
    const TestWorkspace workspace;
    const TestWindow window(salesIn(workspace));
    window.clickMenu("Destination", {"Partitions…"});
    window.pick("Divide by", "Named filters");
    window.fill("Name 1", "All");
    window.click("OK");
    QVERIFY(window.labels().contains("needs a name and a filter"));
    window.fill("Filter 1", "each true");
    window.fill("Name 2", "First");
    window.fill("Filter 2", "each [id] = 1");
    QTRY_VERIFY(window.labels().contains("2 partitions of 0 to 4"));
    window.click("Move up row 2");
    QTRY_VERIFY(window.labels().contains("2 partitions of 1 to 3"));
    window.click("OK");
    QCOMPARE(dataflowIn(window).query("Sales").partitioning.value().filters.at(0).name, "First");
}

void PartitionDialogsTest::incrementalRefreshIsWrittenAsFabricWritesIt() {
    const TestWorkspace workspace;
    const TestWindow window(salesIn(workspace));
    window.clickMenu("Destination", {"Incremental refresh…"});
    QTRY_VERIFY(window.labels().contains("Outside the window: 3 rows"));
    window.fill("Length of the window", "500");
    window.pick("Bucket size", "Quarter");
    window.pick("Only extract new data when the maximum value in this column changes", "id");
    QTRY_VERIFY(window.labels().contains("4 rows in 2 partitions"));
    window.pick("Column that identifies a row", "id");
    window.pick("Key column 2", "day");
    window.click("OK");
    QVERIFY(dataflowIn(window).settings().rowKeys("Sales") == QStringList({"id", "day"}));
    QVERIFY(dataflowIn(window).files().mashup.contains(
        R"(IncrementalRefreshSettings = [FilterColumnName = "day", WindowSize = 500, WindowUnit = "Year", )"
        R"(BucketUnit = "Quarter", BookmarkColumnName = "id")"));

    window.clickRow("Partitioning", "Incremental: by quarter of day, the last 500 years");
    window.click("Enable incremental refresh");
    window.click("OK");
    QVERIFY(!dataflowIn(window).query("Sales").partitioning);
    QVERIFY(!dataflowIn(window).settings().rowKeys("Sales"));
}

} // namespace millrace::test

#include "dialogs_test.moc"
