#include "runtime/connectors/delta/log.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QJsonDocument>
#include <QTest>

namespace millrace::test {

class UpkeepTest : public QObject {
    Q_OBJECT

private slots:
    void aCheckpointStandsForTheEntriesBeforeIt();
    void oldVersionsGoOnceNoReaderCanNeedThem();
    void filesThatTheLogDoesNotNameStay();
    void theRulesOfATableHoldInAnySpelling();
    void aNewSchemaKeepsConstraintsAndComments();
};

namespace {

QString rowOf(int number) {
    return "#table({\"n\"}, {{" + QString::number(number) + "}})";
}

} // namespace

void UpkeepTest::aCheckpointStandsForTheEntriesBeforeIt() {
    const TestWorkspace workspace;
    for (int number = 0; number < 12; ++number) {
        QCOMPARE(errorsOf(load(workspace, rowOf(number), number == 3 ? "Replace" : "Append")), "");
    }
    const QString folder = tableFolder(workspace);
    QCOMPARE(delta::Snapshot::read(folder).checkpoint, 10);
    for (int version = 0; version <= 10; ++version) {
        QVERIFY(QFile::remove(delta::pathInLog(folder, version, ".json")));
    }
    QVERIFY(stored(workspace, "T").endsWith("{{3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {11}})"));
    QCOMPARE(delta::Snapshot::read(folder).tombstones.size(), 3);
}

void UpkeepTest::oldVersionsGoOnceNoReaderCanNeedThem() {
    const TestWorkspace workspace;
    const QString folder = tableFolder(workspace);
    load(workspace, rowOf(0));
    const delta::Snapshot reader = delta::Snapshot::read(folder);
    workspace.write("Lake.Lakehouse/Tables/T/notes.txt", "Not the table's.");
    load(workspace, rowOf(1));
    load(workspace, rowOf(2));
    QVERIFY(QFile::exists(reader.dataFiles().at(0)));

    QJsonObject metadata = reader.metadata;
    metadata["configuration"] =
        QJsonObject{{"delta.deletedFileRetentionDuration", "interval 0 seconds"}, {"delta.checkpointInterval", "1"}};
    workspace.write(QDir(workspace.path()).relativeFilePath(delta::pathInLog(folder, 3, ".json")),
                    delta::actionLine("metaData", metadata));
    load(workspace, rowOf(4), "Append");
    QVERIFY(QFile::exists(delta::pathInLog(folder, 0, ".json")));
    QFile checkpoint(delta::pathInLog(folder, 4, ".checkpoint.parquet"));
    QVERIFY(checkpoint.open(QIODevice::ReadOnly));
    checkpoint.setFileTime(QDateTime::currentDateTime().addDays(-31), QFile::FileModificationTime);
    load(workspace, rowOf(5), "Append");
    QVERIFY(!QFile::exists(reader.dataFiles().at(0)) && !QFile::exists(delta::pathInLog(folder, 0, ".json")));
    QCOMPARE(QDir(folder).entryList({"*.parquet"}).size(), 3);
    QVERIFY(QFile::exists(folder + "/notes.txt"));
    QVERIFY(stored(workspace, "T").endsWith("{{2}, {4}, {5}})"));
}

void UpkeepTest::filesThatTheLogDoesNotNameStay() {
    const TestWorkspace workspace;
    const QStringList names = {"part-00000-c000.snappy.parquet", "part-" + QString(32, 'a') + "-0-0.parquet",
                               "twin.parquet", "undated.parquet"};
    for (const QString& name : names) {
        workspace.write("Lake.Lakehouse/Tables/T/" + name, "Another writer's.");
        QFile file(tableFolder(workspace) + '/' + name);
        QVERIFY(file.open(QIODevice::ReadOnly) &&
                file.setFileTime(QDateTime::currentDateTime().addDays(-30), QFile::FileModificationTime));
    }
    ForeignTable(tableFolder(workspace))
        .describe({"n long"}, "{'configuration': {'delta.deletedFileRetentionDuration': 'interval 0 days'}}")
        .action("remove", "{'path': 'inner/twin.parquet', 'deletionTimestamp': 1}")
        .remove("undated.parquet")
        .commit();
    QCOMPARE(errorsOf(load(workspace, rowOf(1))), "");
    for (const QString& name : names) {
        QVERIFY2(QFile::exists(tableFolder(workspace) + '/' + name), qPrintable(name));
    }
}

void UpkeepTest::theRulesOfATableHoldInAnySpelling() {
    const std::vector<std::pair<QString, QString>> cases = {
        {"'delta.appendOnly': 'TRUE'", "is append-only"},
        {"'delta.appendonly': ' True '", "is append-only"},
        {"'delta.appendOnly': true", "is append-only"},
        {"'delta.appendOnly': 'yes'", "has 'yes' for delta.appendOnly"},
        {"'delta.constraints.positive': 'n > 0'", "has the constraint 'positive'"},
        {"'delta.appendOnly': 'FALSE'", ""},
    };
    for (const auto& [property, refusal] : cases) {
        const TestWorkspace workspace;
        ForeignTable(tableFolder(workspace)).describe({"n long"}, "{'configuration': {" + property + "}}").commit();
        const QString error = errorsOf(load(workspace, rowOf(1)));
        QVERIFY2(error.contains(refusal) && error.isEmpty() == refusal.isEmpty(), qPrintable(property + error));
    }
    const TestWorkspace workspace;
    ForeignTable(tableFolder(workspace))
        .describe({"{'name': 's', 'type': {'type': 'struct', 'fields': "
                   "[{'name': 'n', 'type': 'long', 'metadata': {'delta.invariants': 'n > 0'}}]}}"})
        .commit();
    QVERIFY(errorsOf(load(workspace, rowOf(1))).contains("has column invariants"));
}

void UpkeepTest::aNewSchemaKeepsConstraintsAndComments() {
    const TestWorkspace workspace;
    ForeignTable(tableFolder(workspace))
        .describe({"{'name': 'n', 'type': 'long', 'nullable': false, 'metadata': {'comment': 'The key'}}"})
        .commit();
    QCOMPARE(errorsOf(load(workspace, "#table({\"added\", \"n\"}, {{null, 1}})")), "");
    QCOMPARE(delta::Snapshot::read(tableFolder(workspace)).schema().at(1)["metadata"]["comment"], "The key");
    QVERIFY(errorsOf(load(workspace, "#table({\"n\"}, {{1}, {null}})")).contains("does not allow null"));
}

const bool upkeepRegistered = registerSuite<UpkeepTest>();

} // namespace millrace::test

#include "upkeep_test.moc"
