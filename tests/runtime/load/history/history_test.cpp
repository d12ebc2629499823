#include "runtime/load/history/history.h"

#include "runtime/connectors/workspace/workspace.h"
#include "runtime/load/history/connection.h"
#include "tests/model/failure_of.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include <array>
#include <csignal>
#include <list>
#include <sys/wait.h>
#include <unistd.h>

namespace millrace {
namespace {

using test::contentsOf;
using test::failureOf;

/// Does some work in a process of its own. SQLite forbids starting one while this process has the file open.
class Child {
public:
    explicit Child(const std::function<void()>& work) : id_(::fork()) {
        if (id_ < 0) {
            qFatal("Cannot start a process.");
        }
        if (id_ == 0) {
            try {
                work();
            } catch (const std::exception& error) {
                qWarning("%s", error.what());
                ::_exit(1);
            }
            ::_exit(0);
        }
    }
    ~Child() {
        if (!collected_) {
            kill();
            succeeds();
        }
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    qint64 id() const { return id_; }
    void kill() const { ::kill(id_, SIGKILL); }
    bool succeeds() {
        int status = -1;
        collected_ = ::waitpid(id_, &status, 0) == id_;
        return status == 0;
    }

private:
    pid_t id_;
    bool collected_ = false;
};

RunRecord runOf(const QString& dataflow, std::vector<EvaluationRecord> evaluations = {}) {
    return {.dataflow = dataflow,
            .startedAt = QDateTime::fromString("2026-01-31T08:00:00.125Z", Qt::ISODateWithMs),
            .evaluations = std::move(evaluations)};
}

EvaluationRecord ended(const QString& query, Status status, double startMs, double endMs) {
    return {.query = query, .status = status, .startMs = startMs, .endMs = endMs};
}

EvaluationRecord withEveryField(const QString& query) {
    return {.query = query,
            .partition = "Sales - 2024-03",
            .status = Status::Failed,
            .dependsOn = {"Orders, \"old\"", "顧客 😀"},
            .waits = {{WaitCause::Dependency, "Orders", 0, 0.1 + 0.2}, {WaitCause::Engine, {}, 4.5, std::nullopt}},
            .engine = EngineUsed::FastCopy,
            .slot = 0,
            .readyMs = 0.0,
            .startMs = 1.0 / 3,
            .endMs = 1e9 + 0.001,
            .phases = {{"write", 5, 6.25}, {"commit", 6.25, std::nullopt}},
            .rowsWritten = 9'007'199'254'740'993,
            .bytesWritten = 5'000'000'000,
            .error = "",
            .details = {1.5,
                        2.5,
                        true,
                        6'000'000'000,
                        {"SELECT '\""},
                        {"Raw"},
                        BlockingStep{BlockingStep::Path::FastCopy, "Q", "Step", "Why"}}};
}

QList<qint64> idsOf(const std::vector<RunRecord>& runs) {
    QList<qint64> ids;
    for (const RunRecord& run : runs) {
        ids << run.id;
    }
    return ids;
}

QString historyFile(const QTemporaryDir& workspace) {
    return workspace.filePath(".millrace/history.sqlite");
}

class HistoryTest : public QObject {
    Q_OBJECT

private slots:
    void readingTouchesNothing() {
        const QTemporaryDir workspace;
        History history(workspace.path());
        QVERIFY(history.summaries().empty());
        QVERIFY(!history.run(1));
        QVERIFY(!history.processOf(1));
        QVERIFY(history.lastDurations("Sales").isEmpty());
        QVERIFY(QDir(workspace.path()).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
    }

    void keepsEveryField() {
        const QTemporaryDir parent;
        const QString workspace = parent.filePath("it's 100% [ü]?#");
        RunRecord run = runOf("O'Brien\"; DROP TABLE runs; --", {withEveryField("007"), {}});
        run.status = Status::Failed;
        run.trigger = Trigger::Schedule;
        run.durationMs = 12.5;
        run.cpuMs = 0.0;
        run.concurrencyLimit = 250;
        run.error = "Line one\nline two";
        run.cores = 8;
        run.engineTurns = 4;
        run.request = {{"A"}, {{"Year", "=1"}}, false, {"B"}};
        run.setup = {{{"Culture", "de-DE"}}, {{"A", {"let x = 1 in x", {"B"}, true, {{"Staging", "On"}}}}}};
        run.samples = {{1.5, 0.25, 5'000'000'000}};
        run.id = History(workspace).begin(run);
        QVERIFY(*History(workspace).existingRun(run.id) == run);
        run.evaluations.clear();
        run.samples.clear();
        run.setup = {};
        QVERIFY(History(workspace).summaries(run.dataflow) == std::vector{run});
    }

    void aFollowerSeesOnlyTheChangedEvaluations() {
        const QTemporaryDir workspace;
        History follower(workspace.path());
        QVERIFY(follower.summaries().empty());
        History writer(workspace.path());
        RunRecord run = runOf("Sales", {{.query = "A"}, {.query = "B"}});
        run.id = writer.begin(run);
        QVERIFY(*follower.existingRun(run.id) == run);
        QVERIFY(follower.run(run.id) == follower.run(run.id));
        QCOMPARE(follower.processOf(run.id), QCoreApplication::applicationPid());

        run.status = Status::Cancelled;
        run.evaluations[1] = withEveryField("B");
        run.samples = {{1, 2, 3}};
        const RunRecord expected = run;
        run.evaluations[0].status = Status::Running;
        writer.update(run, std::array{1});
        QVERIFY(*follower.existingRun(run.id) == expected);
        QVERIFY(!follower.processOf(run.id));
    }

    void aFailedUpdateChangesNothing() {
        const QTemporaryDir workspace;
        History history(workspace.path());
        RunRecord run = runOf("Sales", {{.query = "A"}});
        run.id = history.begin(run);
        RunRecord changed = run;
        changed.status = changed.evaluations[0].status = Status::Failed;
        QVERIFY_THROWS_EXCEPTION(std::out_of_range, history.update(changed, std::array{0, 1}));
        changed.id = 99;
        QVERIFY(failureOf([&] { history.update(changed, {}); }).contains("no run 99"));
        QVERIFY(*history.existingRun(run.id) == run);
    }

    void listsNewestFirst() {
        const QTemporaryDir workspace;
        History history(workspace.path());
        for (const char* dataflow : {"Sales", "sales", "Sales", "Stock"}) {
            history.begin(runOf(dataflow));
        }
        QCOMPARE(idsOf(history.summaries()), (QList<qint64>{4, 3, 2, 1}));
        QCOMPARE(idsOf(history.summaries("Sales")), (QList<qint64>{3, 1}));
        QVERIFY(!history.run(5));
    }

    void remembersTheLastSuccessOfEachQuery() {
        const QTemporaryDir workspace;
        History history(workspace.path());
        history.begin(
            runOf("Sales", {ended("A", Status::Succeeded, 0, 90), ended("B", Status::Succeeded, 10, 30),
                            ended("Parts", Status::Succeeded, 5, 20), ended("Parts", Status::Succeeded, 8, 45),
                            ended("Parts", Status::Unchanged, 0, 0)}));
        history.begin(runOf("Sales", {ended("A", Status::Succeeded, 2, 9), ended("B", Status::Failed, 0, 1),
                                      ended("C", Status::Cancelled, 0, 1), ended("Parts", Status::Succeeded, 0, 1),
                                      ended("Parts", Status::Failed, 0, 2)}));
        history.begin(runOf("Stock", {ended("A", Status::Succeeded, 0, 1000)}));
        QCOMPARE(history.lastDurations("Sales"), (QHash<QString, double>{{"A", 7}, {"B", 20}, {"Parts", 40}}));
    }

    void aKilledRunReadsAsInterrupted() {
        const QTemporaryDir workspace;
        const Child refresh([&] {
            History history(workspace.path());
            history.begin(runOf("Sales", {ended("Done", Status::Succeeded, 0, 10),
                                          {.query = "Busy", .status = Status::Running, .phases = {{"write", 25, {}}}},
                                          {.query = "Queued"}}));
            ::pause();
        });
        History history(workspace.path());
        QTRY_VERIFY(history.run(1));
        QCOMPARE(toString(history.summaries().at(0).status), "running");
        QCOMPARE(history.processOf(1), refresh.id());

        refresh.kill();
        QTRY_COMPARE(toString(history.summaries().at(0).status), "interrupted");
        const RunRecord run = *history.existingRun(1);
        QCOMPARE(history.summaries().at(0).durationMs, 25.0);
        QCOMPARE(run.durationMs, 25.0);
        QCOMPARE(toString(run.evaluations.at(0).status), "succeeded");
        QCOMPARE(toString(run.evaluations.at(1).status), "interrupted");
        QCOMPARE(toString(run.evaluations.at(2).status), "interrupted");
        QVERIFY(!history.processOf(1));
    }

    void processesShareANewHistory() {
        constexpr int processes = 6;
        constexpr int updates = 40;
        const QTemporaryDir workspace;
        std::list<Child> children;
        for (int i = 0; i < processes; ++i) {
            children.emplace_back([&] {
                History history(workspace.path());
                RunRecord run = runOf(QString::number(i), {{.query = "A"}, {.query = "B"}});
                run.id = history.begin(run);
                for (int rows = 1; rows <= updates; ++rows) {
                    run.evaluations[0].rowsWritten = run.evaluations[1].rowsWritten = rows;
                    run.status = rows == updates ? Status::Succeeded : Status::Running;
                    history.update(run, std::array{0, 1});
                }
            });
        }
        History follower(workspace.path());
        const QDeadlineTimer deadline(60'000);
        for (int succeeded = 0; succeeded < processes;) {
            QVERIFY(!deadline.hasExpired());
            succeeded = 0;
            for (const RunRecord& summary : follower.summaries()) {
                const RunRecord run = *follower.existingRun(summary.id);
                QVERIFY(run.status != Status::Interrupted);
                QCOMPARE(run.evaluations.at(0).rowsWritten, run.evaluations.at(1).rowsWritten);
                succeeded += run.status == Status::Succeeded && run.evaluations[0].rowsWritten == updates ? 1 : 0;
            }
        }
        for (Child& child : children) {
            QVERIFY(child.succeeds());
        }
        QCOMPARE(idsOf(follower.summaries()), (QList<qint64>{6, 5, 4, 3, 2, 1}));
    }

    void readingDoesNotWaitForAWriter() {
        const QTemporaryDir workspace;
        History(workspace.path()).begin(runOf("Sales"));
        history::Connection writer(historyFile(workspace));
        writer.execute("BEGIN EXCLUSIVE");
        writer.execute("DELETE FROM runs");
        QCOMPARE(idsOf(History(workspace.path()).summaries()), QList<qint64>{1});
    }

    void followsAHistoryThatWasStartedAnew() {
        const QTemporaryDir workspace;
        History follower(workspace.path());
        History(workspace.path()).begin(runOf("Old"));
        QCOMPARE(follower.summaries().at(0).dataflow, "Old");
        QVERIFY(QDir(privatePath(workspace.path())).removeRecursively());
        History writer(workspace.path());
        writer.begin(runOf("New"));
        QCOMPARE(follower.summaries().at(0).dataflow, "New");
    }

    void refusesANewerSchemaAndLeavesItAlone() {
        const QTemporaryDir workspace;
        History(workspace.path()).begin(runOf("Sales"));
        history::Connection(historyFile(workspace)).execute("PRAGMA user_version = 999");
        const QByteArray before = contentsOf(historyFile(workspace));
        QVERIFY(!before.isEmpty());
        {
            History history(workspace.path());
            const QString message = failureOf([&] { history.summaries(); });
            QVERIFY2(message.startsWith(historyFile(workspace)), qPrintable(message));
            QVERIFY(message.contains("newer Millrace") && message.contains("999"));
            QCOMPARE(failureOf([&] { history.begin(runOf("Sales")); }), message);
        }
        QCOMPARE(contentsOf(historyFile(workspace)), before);
    }

    void pruningKeepsTheNewestOfOneDataflow() {
        const QTemporaryDir workspace;
        History history(workspace.path());
        for (const char* dataflow : {"Stock", "Sales", "Sales", "Sales"}) {
            RunRecord run = runOf(dataflow, {{.query = "A"}});
            run.setup.settings["Run"] = QString::number(history.summaries().size());
            QVERIFY(QFile(runLogPath(workspace.path(), history.begin(run))).open(QIODevice::WriteOnly));
        }
        history.prune("Sales", 2);
        QCOMPARE(idsOf(history.summaries()), (QList<qint64>{4, 3, 1}));
        QCOMPARE(QDir(privatePath(workspace.path(), "logs")).entryList(QDir::Files).size(), 3);
        history::Connection connection(historyFile(workspace));
        QSqlQuery left = connection.execute("SELECT (SELECT count(*) FROM evaluations), (SELECT count(*) FROM setups)");
        QVERIFY(connection.next(left));
        QCOMPARE(left.value(0).toInt(), 3);
        QCOMPARE(left.value(1).toInt(), 3);
    }
};

const bool registered = test::registerSuite<HistoryTest>();

} // namespace
} // namespace millrace

#include "history_test.moc"
