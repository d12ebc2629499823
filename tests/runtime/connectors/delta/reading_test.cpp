#include "runtime/connectors/delta/log.h"
#include "runtime/query/engine/statement.h"
#include "tests/runtime/support/evaluation.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/kql_database.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {
namespace {

/// The rows as M lists, which must be the same folded and row by row.
QString rowsOf(const ForeignTable& table, const QString& steps = "_") {
    const QString m = "Table.ToRows((each " + steps + ")(DeltaLake.Table(Folder.Contents(\"" + table.folder + "\"))))";
    const QString folded = evaluate(m, m::Folding::Always);
    return folded == evaluate(m, m::Folding::Never) ? folded : "Folding changes " + folded;
}

} // namespace

class ReadingTest : public QObject {
    Q_OBJECT

private slots:
    void partitionValuesComeFromTheLog();
    void deletedRowsAreSkipped();
    void aDamagedDeletionVectorIsRefused();
    void columnsAreFoundByPhysicalNameOrById();
    void nestedFieldsGetTheirNamesAndTypes();
    void nestedValuesLoseNothing();
    void checkpointsComeInPartsAndWithSidecars();
    void whatWeLackIsRefusedByName();
    void dataflowsAndSqlReadShortcuts();
};

void ReadingTest::partitionValuesComeFromTheLog() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("Lake.Lakehouse/Tables/T"));
    table.describe({"d date", "n long", "s string", "t timestamp"}, "{'partitionColumns': ['d', 's', 't']}")
        .add("s=a b%/1[x].parquet", "SELECT 1 n",
             "{'partitionValues': {'d': '2024-02-29', 's': 'a b%', 't': '2024-01-02T03:04:05.5Z'}}")
        .add("2.parquet", "SELECT 2 N", "{'partitionValues': {'d': null, 's': '', 't': '2024-01-02 03:04:05'}}")
        .commit();
    QCOMPARE(rowsOf(table), "{{#date(2024, 2, 29), 1, \"a b%\", #datetime(2024, 1, 2, 3, 4, 5.5)}, {null, 2, null, "
                            "#datetime(2024, 1, 2, 3, 4, 5)}}");
    QCOMPARE(rowsOf(table, "Table.SelectRows(_, each [s] = null)[[n]]"), "{{2}}");
    QVERIFY(errorsOf(load(workspace, "#table({\"n\"}, {{1}})")).contains("has partition columns"));
}

void ReadingTest::deletedRowsAreSkipped() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("Lake.Lakehouse/Tables/T"));
    table.describe({"n long"}, "{}", {"deletionVectors"})
        .add("a.parquet", "FROM range(4) t(n)")
        .add("b.parquet", "FROM range(10, 13) t(n)")
        .commit();
    table.deleteRows("a.parquet", {1}, false).deleteRows("b.parquet", {0, 2}, true).commit();
    QCOMPARE(rowsOf(table), "{{0}, {2}, {3}, {11}}");
    table.deleteRows("a.parquet", {1, 3}, true).commit();
    QCOMPARE(rowsOf(table, "Table.SelectRows(_, each [n] > 0)"), "{{2}, {11}}");
    QCOMPARE(runMillrace({"sql", workspace.path("Lake.Lakehouse"), "-e", "SELECT sum(n) s FROM T", "--format", "json"})
                 .output,
             "[{\"s\":13}]\n");
}

void ReadingTest::aDamagedDeletionVectorIsRefused() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    table.describe({"n long"}, "{}", {"deletionVectors"})
        .add("a.parquet", "FROM range(4) t(n)")
        .deleteRows("a.parquet", {1}, true)
        .commit();
    QFile vector(QDir(table.folder).entryInfoList({"*.bin"}).at(0).filePath());
    QVERIFY(vector.open(QIODevice::ReadWrite) && vector.seek(vector.size() - 6) && vector.putChar(2) && vector.flush());
    QVERIFY(rowsOf(table).contains("deletion vector that is damaged"));
    QVERIFY(vector.remove());
    QVERIFY(rowsOf(table).contains("Could not read this deletion vector"));
}

void ReadingTest::columnsAreFoundByPhysicalNameOrById() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    const QStringList columns = {"new long c1 1", "added string c3 3", "at timestamp_ntz c4 4", "part long c5 5"};
    const QString settings = "{'partitionColumns': ['part'], 'configuration': {'delta.columnMapping.mode': '%1'}}";
    table.describe(columns, settings.arg("name"), {"columnMapping", "timestampNtz"})
        .add("a.parquet", "SELECT 1 c1, 2 other, 'dropped' added, TIMESTAMP '2024-05-06 07:08:09' c4",
             "{'partitionValues': {'c5': '9'}}", ", FIELD_IDS {c1: 7, other: 1, added: 2, c4: 4}")
        .commit();
    QCOMPARE(rowsOf(table), "{{1, null, #datetime(2024, 5, 6, 7, 8, 9), 9}}");
    table.describe(columns, settings.arg("id"), {"columnMapping", "timestampNtz"}).commit();
    QCOMPARE(rowsOf(table), "{{2, null, #datetime(2024, 5, 6, 7, 8, 9), 9}}");
}

void ReadingTest::nestedFieldsGetTheirNamesAndTypes() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    const QString field = "{'name': '%1', 'type': %2, 'metadata': {'delta.columnMapping.physicalName': '%3', "
                          "'delta.columnMapping.id': %4}}";
    const QString inner = "{'type': 'struct', 'fields': [" + field.arg("day", "'date'", "c2", "2") + ", " +
                          field.arg("bytes", "'binary'", "c3", "3") + "]}";
    const QStringList columns(field.arg("items", "{'type': 'array', 'elementType': " + inner + "}", "c1", "1"));
    table.describe(columns, "{'configuration': {'delta.columnMapping.mode': 'name'}}", {"columnMapping"})
        .add("a.parquet", "SELECT [{c3: 'ab'::BLOB, c2: DATE '2024-01-02'}, NULL] c1", "{}",
             ", FIELD_IDS {c1: {element: {c2: 3, c3: 2}}}")
        .commit();
    QCOMPARE(rowsOf(table), "{{{[day = #date(2024, 1, 2), bytes = #binary(\"YWI=\")], null}}}");
    table.describe(columns, "{'configuration': {'delta.columnMapping.mode': 'id'}}", {"columnMapping"}).commit();
    QVERIFY(rowsOf(table).contains("by id alone"));
}

void ReadingTest::nestedValuesLoseNothing() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    table
        .describe({"{'name': 'a', 'type': {'type': 'array', 'elementType': 'double'}}",
                   "{'name': 'm', 'type': {'type': 'map', 'keyType': 'date', 'valueType': 'decimal(38,10)'}}"})
        .add("a.parquet", "SELECT ['nan', 'inf', '0.1']::DOUBLE[] a, "
                          "MAP {DATE '2024-01-02': -1234567890123456789.0123456789::DECIMAL(38,10)} m")
        .commit();
    QCOMPARE(rowsOf(table), "{{{#nan, #infinity, 0.1}, [#\"2024-01-02\" = -1234567890123456789.0123456789]}}");
}

void ReadingTest::checkpointsComeInPartsAndWithSidecars() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    table.describe({"n long"}, "{}", {"v2Checkpoint"})
        .add("a.parquet", "SELECT 1 n")
        .add("b.parquet", "SELECT 2 n")
        .commit();
    table.add("c.parquet", "SELECT 3 n").commit();
    const QString first = delta::pathInLog(table.folder, 0, "");
    const auto extract = [&](const QString& kinds, const QString& test, const QString& file) {
        ForeignTable::run("COPY (SELECT " + kinds + " FROM read_json(" + engine::quoteFiles({first + ".json"}) +
                          ") WHERE " + test + " IS NOT NULL) TO " + engine::quoteText(file));
    };
    const QString described = "coalesce(protocol::VARCHAR, metaData::VARCHAR)";
    extract("protocol, metaData", described, first + ".checkpoint.0000000001.0000000002.parquet");
    extract("add", "add", first + ".checkpoint.0000000002.0000000002.parquet");
    extract("add", "add", table.folder + "/_delta_log/_sidecars/s.parquet");
    extract("protocol, metaData, CASE WHEN protocol IS NOT NULL THEN {'path': 's.parquet'} END sidecar", described,
            table.folder + "/v2.json");
    QVERIFY(QFile::remove(first + ".json"));
    QCOMPARE(rowsOf(table), "{{1}, {2}, {3}}");
    QVERIFY(QFile::remove(first + ".checkpoint.0000000002.0000000002.parquet"));
    QVERIFY(rowsOf(table).contains("no log entry for version 0"));
    QVERIFY(QFile::rename(table.folder + "/v2.json", first + ".checkpoint.3a0d65cd-4056-49b8-937b-95f9e3ee90e5.json"));
    QCOMPARE(rowsOf(table), "{{1}, {2}, {3}}");
}

void ReadingTest::whatWeLackIsRefusedByName() {
    const TestWorkspace workspace;
    ForeignTable table(workspace.path("t"));
    table.describe({"n long"}, "{}", {"timestampNtz", "typeWidening"}).commit();
    QVERIFY(rowsOf(table).contains("needs the reader features typeWidening,"));
    table.describe({"n geometry"}).commit();
    QVERIFY(rowsOf(table).contains("the type 'geometry'"));
    table.describe({"n long"}).action("add", "{'path': 's3://bucket/a.parquet'}").commit();
    QVERIFY(rowsOf(table).contains("on a server, at s3://bucket/a.parquet"));
    QVERIFY(evaluate("DeltaLake.Table(Folder.Contents(\"Lake.Lakehouse\"))", m::Folding::Auto, workspace.path())
                .contains("no _delta_log"));
}

void ReadingTest::dataflowsAndSqlReadShortcuts() {
    TestDatabase database;
    ForeignTable(database.path("t")).describe({"n long"}).add("a.parquet", "SELECT 7 n").commit();
    database.ask(".create external table S kind=delta ('t')");
    QCOMPARE(errorsOf(load(database, R"(AzureDataExplorer.Contents("local", "Db"){[Name = "S"]}[Data])")), "");
    QVERIFY(stored(database, "T").endsWith("{{7}})"));
    QCOMPARE(runMillrace({"sql", database.folder(), "-e", "FROM S", "--format", "json"}).output, "[{\"n\":7}]\n");
    const QString into = database.addDataflow(
        "Into",
        "[DataDestinations = {[Definition = [Kind = \"Reference\", QueryName = \"D\", IsNewTarget = true], "
        "Settings = [Kind = \"Automatic\", TypeSettings = [Kind = \"Table\"]]]}] shared Q = #table({\"n\"}, {{1}});"
        "shared D = AzureDataExplorer.Contents(\"local\", \"Db\"){[Name = \"S\"]}?[Data]?;");
    QVERIFY(runMillrace({"refresh", into}).errors.contains("is a shortcut, which cannot be loaded into"));
}

const bool deltaReadingRegistered = registerSuite<ReadingTest>();

} // namespace millrace::test

#include "reading_test.moc"
