#include "runtime/connectors/delta/log.h"
#include "runtime/query/engine/statement.h"
#include "tests/runtime/support/foreign_table.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

namespace millrace::test {

class DamageTest : public QObject {
    Q_OBJECT

private slots:
    void anEntryThatIsCutAnywhereIsRefused();
    void aMissingEntryIsRefused();
    void aDamagedCheckpointIsPassedOver();
    void aDamagedHintOfACheckpointIsPassedOver();
};

namespace {

QString inLog(int version, const QString& suffix = ".json") {
    return delta::pathInLog("Lake.Lakehouse/Tables/T", version, suffix);
}

QString append(const TestWorkspace& workspace, int number, const QString& method = "Append") {
    return errorsOf(load(workspace, "#table({\"n\"}, {{" + QString::number(number) + "}})", method));
}

void appendTwelve(const TestWorkspace& workspace) {
    for (int number = 0; number < 12; ++number) {
        QCOMPARE(append(workspace, number), "");
    }
}

} // namespace

void DamageTest::anEntryThatIsCutAnywhereIsRefused() {
    const TestWorkspace workspace;
    append(workspace, 0);
    append(workspace, 1, "Replace");
    const QByteArray whole = contentsOf(workspace.path(inLog(1)));
    for (qsizetype size = 0; size < whole.size() - 1; ++size) {
        workspace.write(inLog(1), whole.left(size));
        QVERIFY_THROWS_EXCEPTION(Failure, delta::Snapshot::read(tableFolder(workspace)));
    }
    for (const QByteArray& content : {QByteArray(), QByteArray("\n \n"), QByteArray(whole.size(), '\0')}) {
        workspace.write(inLog(1), content);
        QVERIFY(stored(workspace, "T").contains("entry of a Delta log"));
        QVERIFY(append(workspace, 2).contains("00001.json"));
    }
    workspace.write(inLog(1), whole);
    QVERIFY(stored(workspace, "T").endsWith("{{1}})"));
}

void DamageTest::aMissingEntryIsRefused() {
    const TestWorkspace workspace;
    appendTwelve(workspace);
    append(workspace, 12);
    QVERIFY(QFile::remove(workspace.path(inLog(11))));
    QVERIFY(stored(workspace, "T").contains("no log entry for version 11"));

    // The checkpoint alone shows that there was a version 10.
    QVERIFY(QFile::remove(workspace.path(inLog(12))) && QFile::remove(workspace.path(inLog(10))));
    workspace.write(inLog(10, ".checkpoint.parquet"), {});
    const QString error = stored(workspace, "T");
    QVERIFY2(error.contains("checkpoint of a Delta log is damaged") && error.contains("version 10"), qPrintable(error));
}

void DamageTest::aDamagedCheckpointIsPassedOver() {
    const TestWorkspace workspace;
    appendTwelve(workspace);
    const QString rows = stored(workspace, "T");
    const QString checkpoint = inLog(10, ".checkpoint.parquet");
    const QByteArray whole = contentsOf(workspace.path(checkpoint));
    const auto firstRows = [&](int count) {
        workspace.write(checkpoint, whole);
        ForeignTable::run("COPY (FROM read_parquet(" + engine::quoteFiles({workspace.path(checkpoint)}) + ") LIMIT " +
                          QString::number(count) + ") TO " + engine::quoteText(workspace.path("rows.parquet")));
        return contentsOf(workspace.path("rows.parquet"));
    };
    for (const QByteArray& content : {QByteArray(whole).replace("part-", "pert-"), firstRows(20)}) {
        workspace.write(checkpoint, content);
        QCOMPARE(stored(workspace, "T"), rows);
    }
    QVERIFY(QFile::remove(delta::logFolder(tableFolder(workspace)) + "/_last_checkpoint"));
    for (const QByteArray& content : {QByteArray(), whole.left(whole.size() / 2), firstRows(0)}) {
        workspace.write(checkpoint, content);
        QCOMPARE(stored(workspace, "T"), rows);
    }
    QCOMPARE(append(workspace, 12), "");
    QCOMPARE(delta::Snapshot::read(tableFolder(workspace)).checkpoint, 12);
}

void DamageTest::aDamagedHintOfACheckpointIsPassedOver() {
    const TestWorkspace workspace;
    appendTwelve(workspace);
    const QString rows = stored(workspace, "T");
    for (const char* content :
         {"", "{\"vers", "{\"version\": 99}", "{\"version\": 10, \"tags\": {\"millrace.sha1\": \"0\"}}"}) {
        workspace.write("Lake.Lakehouse/Tables/T/_delta_log/_last_checkpoint", content);
        QCOMPARE(stored(workspace, "T"), rows);
    }
}

const bool damageRegistered = registerSuite<DamageTest>();

} // namespace millrace::test

#include "damage_test.moc"
