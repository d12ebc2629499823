#pragma once

#include "model/runs/cluster_work.h"
#include "model/runs/profile.h"

#include <QDateTime>
#include <QMap>
#include <QStringList>

#include <memory>
#include <optional>
#include <vector>

namespace millrace {

/// A run is never Waiting, Skipped or Unchanged.
enum class Status : std::uint8_t { Waiting, Running, Succeeded, Failed, Cancelled, Interrupted, Skipped, Unchanged };
enum class Trigger : std::uint8_t { Window, Command, Schedule };
/// Source is the wait for a connection, and Retry the pause before a request is sent again.
enum class WaitCause : std::uint8_t { Dependency, Slot, Engine, Source, Retry };
enum class EngineUsed : std::uint8_t { FastCopy, Folded, Mixed, RowWise, Cluster };

/// The words of the JSON record.
QString toString(Status status);
QString toString(Trigger trigger);
QString toString(WaitCause cause);
QString toString(EngineUsed engine);

/// The reverse of toString. Empty for a word that this version does not know.
std::optional<Status> statusFromString(const QString& word);
std::optional<Trigger> triggerFromString(const QString& word);
std::optional<WaitCause> waitCauseFromString(const QString& word);
std::optional<EngineUsed> engineFromString(const QString& word);

/// Milliseconds from the run's start; empty until it happens.
using Moment = std::optional<double>;

struct Wait {
    WaitCause cause = WaitCause::Slot;
    QString on; ///< The query or source waited for, if there is one.
    double startMs = 0;
    Moment endMs;

    bool operator==(const Wait&) const = default;
};

struct Phase {
    QString name;
    double startMs = 0;
    Moment endMs;

    bool operator==(const Phase&) const = default;
};

/// The step that kept an evaluation off a faster path.
struct BlockingStep {
    enum class Path : std::uint8_t { Folding, FastCopy };

    Path path = Path::Folding;
    QString query;
    QString step;
    QString reason;

    bool operator==(const BlockingStep&) const = default;
};

/// How a query's rows fared in one of its checks.
struct CheckResult {
    QString kind; ///< As in millrace.json.
    QStringList columns;
    QString text;
    bool passed = true;
    qint64 failedRows = 0;
    QString finding; ///< "3 of 20,000 rows fail". Like `text`, it holds no value of the data.
    QString file;    ///< With the first of the rows that failed, which the record itself never holds.

    bool operator==(const CheckResult&) const = default;
};

/// What was measured of an evaluation besides its times, for the what-if and the advice.
struct EvaluationDetails {
    double cpuMs = 0;   ///< Of its own threads, with its share of the engine's.
    double idleMs = 0;  ///< In delays and waiting for answers, which take no core.
    bool heavy = false; ///< It took a turn in the engine.
    qint64 sourceBytes = 0;
    QStringList sql;           ///< Its last statements.
    QStringList alsoEvaluated; ///< The other queries whose tables it made, for lack of a staged copy.
    std::optional<BlockingStep> blockingStep;
    QStringList warnings;
    QStringList filesSetAside; ///< The paths of those that could not be read, and were left out.
    QString rangeColumn;       ///< One by which its row-wise steps could be partitioned, if it has any.
    Profile profile;
    std::vector<CheckResult> checks;
    QStringList emptied; ///< The destinations that had rows, and now have none.
    QString reason;      ///< Why it ran, in a refresh of only what changed.
    QString cause;       ///< Of a failure, in words that hold no value of the data. May be empty.

    ClusterWork cluster;

    bool operator==(const EvaluationDetails&) const = default;
};

struct EvaluationRecord {
    QString query;
    std::optional<QString> partition;
    Status status = Status::Waiting;
    QStringList dependsOn;
    std::vector<Wait> waits;
    std::optional<EngineUsed> engine;
    std::optional<int> slot;
    Moment readyMs;
    Moment startMs;
    Moment endMs;
    std::vector<Phase> phases;
    qint64 rowsWritten = 0;
    qint64 bytesWritten = 0;
    std::optional<QString> error;
    qint64 rowsSetAside = 0; ///< Those with errors, which went to a table of their own.
    EvaluationDetails details;

    const QString& name() const { return partition ? *partition : query; }
    bool operator==(const EvaluationRecord&) const = default;
};

/// The refresh's process at one moment.
struct Sample {
    double atMs = 0;
    double cpuMs = 0; ///< So far.
    qint64 memoryBytes = 0;
    double otherCpuMs = 0; ///< Of all other processes, so far.

    bool operator==(const Sample&) const = default;
};

/// What a refresh was asked for besides its dataflow, which a retry asks for again.
struct RunRequest {
    QStringList queries; ///< Empty means all.
    std::vector<std::pair<QString, QString>> parameters;
    bool fold = true;
    QStringList loaded;     ///< By the runs that this one retries. If they are needed, they are only staged.
    QStringList partitions; ///< Only these are reloaded, whether or not they have changed.
    bool full = false;      ///< Partitions are reloaded even if they have not changed.
    qint64 firstRun = 0;    ///< For a retry, the run that was no retry itself, and when that started.
    QDateTime firstStartedAt;
    QString token;         ///< Random, and kept by its retries. It tells the run from those of other workspaces.
    bool scratch = false;  ///< It loads into a store that is then thrown away, and so completes nothing.
    bool changed = false;  ///< Queries are skipped if nothing that they depend on has changed.
    QString environment;   ///< That gave some of the parameters.
    QStringList dataflows; ///< Of a run of the workspace, where each query's name is qualified by its dataflow's.

    QString cluster; ///< The Livy server of a cluster that queries run on, unless they have a setting of their own.
    bool requiresCluster = false;

    /// Equal but for the token.
    bool asksTheSameAs(RunRequest other) const;
    bool operator==(const RunRequest&) const = default;
};

/// The dataflow as it ran. Settings are in words, by their names in the window.
struct RunSetup {
    struct Query {
        QString m;
        QStringList references;
        bool staged = false;
        QMap<QString, QString> settings;

        /// Empty if it is only staged.
        QString destination() const;
        bool sendsRequestsAtOnce() const;

        bool operator==(const Query&) const = default;
    };

    QMap<QString, QString> settings;
    QMap<QString, Query> queries;
    QMap<QString, int> limits; ///< In a run of the workspace, those that its dataflows have of their own.

    bool operator==(const RunSetup&) const = default;
};

/// One refresh, while it runs and afterwards.
struct RunRecord {
    qint64 id = 0;
    QString dataflow; ///< Empty for a run of the workspace.
    QDateTime startedAt;
    Status status = Status::Running;
    Trigger trigger = Trigger::Command;
    Moment durationMs;
    std::optional<double> cpuMs;
    std::optional<int> concurrencyLimit;
    std::optional<QString> error; ///< Why the run as a whole could not go on, such as a syntax error.
    std::vector<EvaluationRecord> evaluations;

    int cores = 0; ///< 0 in a run from before CPU use was recorded.
    int engineTurns = 0;
    RunRequest request;
    RunSetup setup;
    std::vector<Sample> samples;

    bool isOfWorkspace() const { return !request.dataflows.isEmpty(); }
    bool includes(const QString& name) const { return dataflow == name || request.dataflows.contains(name); }
    bool operator==(const RunRecord&) const = default;
};

using RunPtr = std::shared_ptr<const RunRecord>;

/// One refresh into a scratch store, made to time a limit.
struct Trial {
    int limit = 1;
    double durationMs = 0;
    double cpuMs = 0;

    bool operator==(const Trial&) const = default;
};

/// One for each query, or for each partition of a partitioned one. That leaves out the evaluation that divided it.
std::vector<const EvaluationRecord*> inQueryOrder(const RunRecord& run);

/// Each step once. Its time is summed over all evaluations. Its rows are summed over the partitions of one query, and
/// are the same for each query that evaluated it.
std::vector<StepRecord> stepTotals(const RunRecord& run);

/// The last moment that was recorded of it.
double lastMoment(const RunRecord& run);

/// "no limit", "limit 3".
QString limitText(std::optional<int> limit);

/// Each once, after the name of its query.
QStringList warningsOf(const RunRecord& run);

/// Each once, however many evaluations came upon it.
QStringList filesSetAsideIn(const RunRecord& run);

} // namespace millrace
