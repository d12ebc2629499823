#include "model/failure.h"
#include "runtime/connectors/fabric/staged_copy.h"
#include "runtime/load/dataflows/dataflow_folders.h"
#include "runtime/load/history/history.h"
#include "runtime/load/staging/staging_area.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

#include <sys/inotify.h>
#include <unistd.h>

#include <filesystem>

namespace millrace::test {

class StagingTest : public QObject {
    Q_OBJECT

private slots:
    void aSourceIsReadOnceHoweverManyUseIt();
    void orderErrorsAndTypesSurvive();
    void theAreaManagesItself();
    void clearingKeepsWhatAnotherDataflowReads();
};

namespace {

/// How often the operating system sees a file opened.
int opensOf(const QString& path, const std::function<void()>& work) {
    const int watch = inotify_init1(IN_NONBLOCK);
    inotify_add_watch(watch, QFile::encodeName(path), IN_OPEN | IN_CLOSE); // Equal events in a row would merge.
    work();
    int opens = 0;
    for (inotify_event event{}; read(watch, &event, sizeof event) > 0;) {
        opens += (event.mask & IN_OPEN) != 0 ? 1 : 0;
    }
    close(watch);
    return opens;
}

} // namespace

void StagingTest::aSourceIsReadOnceHoweverManyUseIt() {
    const TestWorkspace workspace;
    workspace.write("source.txt", "7");
    const auto opens = [&](int readers, const QStringList& staged) {
        QString members =
            R"([Load] shared S = #table({"a"}, {{Number.From(Text.FromBinary(File.Contents("source.txt")))}});)";
        for (int reader = 0; reader < readers; ++reader) {
            members += QString("[Load] shared R%1 = S;").arg(reader);
        }
        return opensOf(workspace.path("source.txt"),
                       [&] { refresh(workspace.dataflow(members, staged), {.concurrency = 1}, {}); });
    };
    const int once = opens(0, {});
    QVERIFY(once > 0);
    QCOMPARE(opens(5, {}), 6 * once);
    QDir(workspace.path("Lake.Lakehouse/Tables")).removeRecursively();
    QCOMPARE(opens(5, {"S"}), once);
    QVERIFY(stored(workspace, "S").endsWith("{{7}})") && stored(workspace, "R4") == stored(workspace, "S"));
}

void StagingTest::orderErrorsAndTypesSurvive() {
    const QString members = R"(shared S = #table(type table [n = Currency.Type, z = datetimezone, mixed = any], {
            {3, #datetimezone(2020, 1, 1, 1, 0, 0.0000001, 2, 0), #duration(1, 0, 0, 0)},
            {error [Reason = "R", Message = "m", Detail = 5], null, "x"},
            {0.1, null, #time(1, 2, 3)}, {2, null, 1 / 3}});
        [Load] shared T = #table({"seen"}, {{Text.FromBinary(Json.FromValue({Table.Schema(S)[TypeName],
            Table.TransformRows(S, each {(try [n])[[Value], [Error]]?, [z], [mixed], [mixed] is time})}))}});)";
    const TestWorkspace workspace;
    QCOMPARE(errorsOf(refresh(workspace.dataflow(members), {}, {})), "");
    const QString direct = stored(workspace, "T");
    QCOMPARE(errorsOf(refresh(workspace.dataflow(members, {"S"}), {}, {})), "");
    QVERIFY(stagingSize(workspace.path()) > 0);
    QCOMPARE(stored(workspace, "T"), direct);
}

void StagingTest::theAreaManagesItself() {
    const TestWorkspace workspace;
    const QString members = R"(shared S = #table({"a"}, {{1}}); [Load] shared T = S;)";
    const QString folder = workspace.dataflow(members, {"S"});
    const auto sizeAfter = [&](const QStringList& staged) {
        refresh(workspace.dataflow(members, staged), {}, {});
        return stagingSize(workspace.path());
    };
    const auto age = [&](int days) {
        const QString data =
            QDir(stagingFolder(folder)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot).at(0).filePath();
        std::filesystem::last_write_time(data.toStdString(), std::chrono::file_clock::now() - std::chrono::days(days));
    };
    const qint64 size = sizeAfter({"S"});
    QVERIFY(size > 0);
    QCOMPARE(sizeAfter({"S"}), size);
    age(29);
    QCOMPARE(sizeAfter({}), size);
    age(31);
    QCOMPARE(sizeAfter({}), 0);

    sizeAfter({"S"});
    {
        const auto refreshing = lockDataflow(folder);
        QCOMPARE(clearStaging(workspace.path()).beingRefreshed, {"Test"});
        QVERIFY_THROWS_EXCEPTION(Failure, renameDataflow(folder, "Other"));
    }
    const QString renamed = renameDataflow(folder, "Other");
    removeOrphanedStaging(workspace.path());
    QCOMPARE(stagingSize(workspace.path()), size);
    QCOMPARE(History(workspace.path()).summaries("Other").size(), 5U);
    QDir(renamed).removeRecursively();
    QCOMPARE(sizeAfter({}), 0);
}

void StagingTest::clearingKeepsWhatAnotherDataflowReads() {
    const TestWorkspace workspace;
    const QByteArray rows = R"(shared S = #table({"a"}, {{1}});)";
    const QString read = workspace.addDataflow("Read", rows);
    const QString unread = workspace.addDataflow("Unread", rows);
    const auto reading = [&](const QString& key) {
        return workspace.dataflow(
            R"([Load] shared T = PowerPlatform.Dataflows(){[Id = "Workspaces"]}[Data]{0}[Data]{)" + key +
            R"(}[Data]{[entity = "S"]}[Data];)");
    };
    const auto keptAfterRefresh = [&] {
        refresh(read, {}, {});
        refresh(unread, {}, {});
        return clearStaging(workspace.path()).readByOthers;
    };
    const QString reader = reading(R"([dataflowId = "Read"])");
    QCOMPARE(keptAfterRefresh(), {"Read"});
    QVERIFY(!QFile::exists(stagingFolder(unread)));
    QCOMPARE(errorsOf(refresh(reader, {}, {})), "");
    reading(R"([dataflowId = "Re" & "ad"])");
    QCOMPARE(keptAfterRefresh(), QStringList({"Read", "Unread"}));
}

const bool stagingRegistered = registerSuite<StagingTest>();

} // namespace millrace::test

#include "staging_test.moc"
