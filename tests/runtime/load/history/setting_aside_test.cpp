#include "runtime/load/history/damage.h"

#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/connection.h"
#include "runtime/load/history/history.h"
#include "tests/runtime/support/loading.h"
#include "tests/support/program.h"
#include "tests/support/suite.h"

#include <QTest>

#include <array>
#include <random>

namespace millrace::test {

class SettingAsideTest : public QObject {
    Q_OBJECT

private slots:
    void aRefreshGoesOn_data();
    void aRefreshGoesOn();
    void everyCommandSaysSo_data();
    void everyCommandSaysSo();
    void noPageCanBlockTheHistory();
    void aRunFollowsItsHistoryWhenAnotherProcessSetsItAside();
    void aNewerHistoryStaysAndBlocksOnlyRecording();
    void aLockedHistoryStays();
};

namespace {

constexpr qsizetype pageBytes = 4096;
const QString file = ".millrace/history.sqlite";
const QString table = "#table({\"a\"}, {{1}})";

QStringList setAside(const TestWorkspace& workspace) {
    return QDir(workspace.path(".millrace")).entryList({"history-damaged-*.sqlite"});
}

RunRecord runOf(const QString& dataflow) {
    return {.dataflow = dataflow, .startedAt = QDateTime::currentDateTimeUtc(), .evaluations = {{.query = "A"}}};
}

const bool registered = registerSuite<SettingAsideTest>();

} // namespace

void SettingAsideTest::aRefreshGoesOn_data() {
    QTest::addColumn<int>("from");
    QTest::addColumn<bool>("cuts");
    QTest::addColumn<bool>("records");
    QTest::newRow("header") << 0 << false << true;
    QTest::newRow("header, no history") << 0 << false << false;
    QTest::newRow("middle") << int(pageBytes) << false << true;
    QTest::newRow("middle, no history") << int(pageBytes) << false << false;
    QTest::newRow("cut short") << int(3 * pageBytes) << true << true;
    QTest::newRow("empty") << 0 << true << true;
}

void SettingAsideTest::aRefreshGoesOn() {
    QFETCH(int, from);
    QFETCH(bool, cuts);
    QFETCH(bool, records);
    const TestWorkspace workspace;
    QCOMPARE(load(workspace, table).id, 1);
    const QByteArray whole = contentsOf(workspace.path(file));
    const QByteArray damaged = whole.left(from).leftJustified(cuts ? from : whole.size(), 'x');
    workspace.write(file, damaged);

    const RunRecord run = refresh(workspace.path("Test.Dataflow"), {.history = records}, {});
    QCOMPARE(errorsOf(run), "");
    QCOMPARE(run.id, records ? 2 : 0);
    QCOMPARE(contentsOf(workspace.path(".millrace/" + setAside(workspace).value(0))), damaged);
    QVERIFY(history::damageNotice(workspace.path()).contains("history-damaged-1.sqlite"));
    QCOMPARE(History(workspace.path()).summaries().size(), records ? 1U : 0U);
}

void SettingAsideTest::everyCommandSaysSo_data() {
    QTest::addColumn<QStringList>("command");
    QTest::newRow("refresh") << QStringList{"refresh", "Test.Dataflow"};
    QTest::newRow("runs") << QStringList{"runs", ".", "--json"};
    QTest::newRow("kql") << QStringList{"kql", "E.KQLDatabase", "-e", "print 1"};
    QTest::newRow("show queries") << QStringList{"kql", "E.KQLDatabase", "-e", ".show queries"};
}

void SettingAsideTest::everyCommandSaysSo() {
    QFETCH(QStringList, command);
    const TestWorkspace workspace;
    workspace.dataflow("[Load] shared T = " + table + ';');
    createItem(workspace.path(), ItemKind::KqlDatabase, "E");
    workspace.write(file, QByteArray(5000, 'x'));
    command[1] = workspace.path(command[1]);
    const Finished first = runMillrace(command);
    QVERIFY2(first.status == 0 && first.errors.contains("was set aside as"), qPrintable(first.errors));
    QVERIFY(!runMillrace(command).errors.contains("set aside"));
}

void SettingAsideTest::noPageCanBlockTheHistory() {
    const TestWorkspace model;
    for (int i = 0; i < 30; ++i) {
        History history(model.path());
        RunRecord run = runOf("Sales");
        run.setup.settings["Run"] = QString::number(i).repeated(300);
        history.begin(run);
        history.addQuery({"E", "print 1", 0, 0, "Completed"});
    }
    const QByteArray whole = contentsOf(model.path(file));
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (qsizetype page = 0; page < whole.size() / pageBytes; ++page) {
        for (const qsizetype from : {qsizetype(0), pageBytes / 2, pageBytes - 16}) {
            QByteArray damaged = whole;
            std::generate_n(damaged.begin() + page * pageBytes + from, pageBytes - from,
                            [&] { return char(random()); });
            const TestWorkspace workspace;
            workspace.write(file, damaged);
            History history(workspace.path());
            RunRecord run = runOf("Sales");
            history.lastDurations("Sales");
            history.fingerprintKey();
            run.id = history.begin(run);
            history.prune("Sales", 20);
            run.status = run.evaluations[0].status = Status::Succeeded;
            history.update(run, std::array{0});
            history.addQuery({"E", "print 2", 0, 0, "Completed"});
            history.queries("E");
            for (const RunRecord& summary : history.summaries()) {
                history.run(summary.id);
            }
        }
    }
}

void SettingAsideTest::aRunFollowsItsHistoryWhenAnotherProcessSetsItAside() {
    const TestWorkspace workspace;
    History writer(workspace.path());
    writer.begin(runOf("Old"));
    RunRecord run = runOf("Sales");
    run.id = writer.begin(run);
    history::Connection(workspace.path(file)).execute("UPDATE runs SET status = 'suc#eeded' WHERE id = 1");
    QCOMPARE(runMillrace({"runs", workspace.path()}).status, 0);
    QCOMPARE(setAside(workspace).size(), 1);

    run.status = Status::Succeeded;
    writer.update(run, {});
    QVERIFY(*History(workspace.path()).existingRun(2) == run);
}

void SettingAsideTest::aNewerHistoryStaysAndBlocksOnlyRecording() {
    const TestWorkspace workspace;
    load(workspace, table);
    history::Connection(workspace.path(file)).execute("ALTER TABLE runs RENAME TO refreshes");
    history::Connection(workspace.path(file)).execute("PRAGMA user_version = 99");
    QVERIFY(errorsOf(load(workspace, table)).contains("newer Millrace"));
    QCOMPARE(errorsOf(refresh(workspace.path("Test.Dataflow"), {.history = false}, {})), "");
    QVERIFY(setAside(workspace).isEmpty());
}

void SettingAsideTest::aLockedHistoryStays() {
    const TestWorkspace workspace;
    load(workspace, table);
    history::Connection holder(workspace.path(file));
    history::Connection other(workspace.path(file));
    holder.execute("BEGIN EXCLUSIVE");
    other.execute("PRAGMA busy_timeout = 0");
    try {
        other.execute("BEGIN IMMEDIATE");
        QFAIL("It was not locked.");
    } catch (const Failure& failure) {
        QVERIFY(failure.message().contains("locked") && dynamic_cast<const history::Damaged*>(&failure) == nullptr);
    }
    QCOMPARE(errorsOf(refresh(workspace.path("Test.Dataflow"), {.history = false}, {})), "");
    QVERIFY(setAside(workspace).isEmpty());
}

} // namespace millrace::test

#include "setting_aside_test.moc"
