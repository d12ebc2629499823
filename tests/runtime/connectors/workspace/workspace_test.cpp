#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/files.h"

#include "model/failure.h"
#include "runtime/load/dataflows/samples.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

namespace millrace {
namespace {

using test::contentsOf;

bool write(const QString& path, const QByteArray& bytes = {}) {
    QFile file(path);
    return QDir().mkpath(QFileInfo(path).path()) && file.open(QIODevice::WriteOnly) && file.write(bytes) >= 0;
}

QStringList itemsIn(const QString& workspace) {
    QStringList names;
    for (const Item& item : listItems(workspace)) {
        names << item.name + suffixOf(item.kind);
    }
    return names;
}

class WorkspaceTest : public QObject {
    Q_OBJECT

private slots:
    void listsItemsByKindThenName() {
        const QTemporaryDir workspace;
        const QStringList items{"b.Dataflow",  "Sales.Dataflow",      "Sales 2.Dataflow",
                                "Z.Lakehouse", "v1.2 [ü*].Warehouse", "A.KQLDatabase"};
        for (const QString& folder : items + QStringList{"data", "Old.Dataflow.bak", ".Dataflow"}) {
            platform::createFolder(workspace.filePath(folder));
        }
        QVERIFY(write(workspace.filePath("File.Dataflow")));
        QCOMPARE(itemsIn(workspace.path()), items);
        QCOMPARE(listItems(workspace.path()).at(0).folder, workspace.filePath("b.Dataflow"));
        QVERIFY(listItems(workspace.filePath("missing")).empty());
    }

    void listsTablesThatHaveACommit() {
        const QTemporaryDir store;
        QVERIFY(listTables(store.path()).empty());
        for (const QString table : {"z", "dbo/b", "dbo/A", "crm/c [1]", "z/year=2024"}) {
            QVERIFY(write(store.filePath("Tables/" + table + "/_delta_log/00000000000000000000.json")));
        }
        QVERIFY(write(store.filePath("Tables/unfinished/part-0.parquet")));
        platform::createFolder(store.filePath("Tables/dbo/unfinished/_delta_log"));
        QStringList tables;
        for (const StoredTable& table : listTables(store.path())) {
            tables << table.schema + '|' + table.name;
            QCOMPARE(table.folder, QDir::cleanPath(store.filePath("Tables/" + table.schema + '/' + table.name)));
        }
        QCOMPARE(tables, (QStringList{"|z", "crm|c [1]", "dbo|A", "dbo|b"}));
    }

    void thePrivateFolderHidesFromGit() {
        const QTemporaryDir workspace;
        QCOMPARE(privateFolder(workspace.path(), "staging/顧客"), workspace.filePath(".millrace/staging/顧客"));
        QVERIFY(QFileInfo(workspace.filePath(".millrace/staging/顧客")).isDir());
        QCOMPARE(contentsOf(workspace.filePath(".millrace/.gitignore")), "*\n");
        QCOMPARE(privateFolder(workspace.path()), workspace.filePath(".millrace"));
        QCOMPARE(runLogPath(workspace.path(), 7), workspace.filePath(".millrace/logs/run-7.log"));
        QVERIFY(QFileInfo(workspace.filePath(".millrace/logs")).isDir());
    }

    void aFileInTheWayIsAFailure() {
        const QTemporaryDir folder;
        QVERIFY(write(folder.filePath("file")));
        QVERIFY_THROWS_EXCEPTION(Failure, privateFolder(folder.filePath("file")));
        QVERIFY_THROWS_EXCEPTION(Failure, writeSamples(folder.filePath("file")));
    }

    void writesTheSamplesWithTheirData() {
        const QTemporaryDir parent;
        const QString workspace = parent.filePath("new/My [samples]");
        writeSamples(workspace);
        QCOMPARE(itemsIn(workspace),
                 (QStringList{"Flights.Dataflow", "Flights by month.Dataflow", "Month end.Dataflow",
                              "Ten queries.Dataflow", "Lake.Lakehouse", "Dw.Warehouse", "Events.KQLDatabase"}));
        QCOMPARE(contentsOf(workspace + "/Flights.Dataflow/mashup.pq"),
                 contentsOf(test::sourcePath("resources/samples/Flights.Dataflow/mashup.pq")));
        QVERIFY(contentsOf(workspace + "/data/airports.csv").startsWith("iata,name"));
        QVERIFY(contentsOf(workspace + "/data/flights-3m.parquet").endsWith("PAR1"));
    }

    void samplesNeverOverwrite() {
        const QTemporaryDir workspace;
        QVERIFY(write(workspace.filePath("Flights.Dataflow/mashup.pq"), "mine"));
        writeSamples(workspace.path());
        QCOMPARE(contentsOf(workspace.filePath("Flights.Dataflow/mashup.pq")), "mine");
        QVERIFY(QFile::exists(workspace.filePath("Flights.Dataflow/queryMetadata.json")));
    }
};

const bool registered = test::registerSuite<WorkspaceTest>();

} // namespace
} // namespace millrace

#include "workspace_test.moc"
