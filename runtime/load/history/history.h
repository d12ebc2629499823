#pragma once

#include "model/runs/run_record.h"

#include <QHash>

#include <memory>
#include <span>

namespace millrace {

/// A KQL query that has ended. Its times are in ticks.
struct QueryRecord {
    QString database;
    QString text;
    qint64 startedOn = 0;
    qint64 duration = 0;
    QString state;
    QString failureReason;
    qint64 rows = 0;
};

/// A workspace's runs, in SQLite. A refresh writes them and any process follows them. Use an instance on one thread.
/// A run whose process died reads as interrupted, and lasts until the last moment that it recorded. Throws Failure.
/// Any function that finds the file damaged sets it aside, and goes on as if there had been none.
class History {
public:
    using Parameters = decltype(RunRequest::parameters);

    /// Touches nothing on disk until a run begins.
    explicit History(const QString& workspace);
    ~History();
    History(const History&) = delete;
    History& operator=(const History&) = delete;

    /// Records a run as belonging to this process, with its evaluations, and returns its id.
    /// The run must be redacted. `given` are the true values of its parameters, which are sealed for its retry.
    qint64 begin(const RunRecord& run, const Parameters& given = {});

    /// The key of the fingerprints in this history's runs.
    QByteArray fingerprintKey();

    /// The true values of a run's parameters, and then `given`, which win. Throws a Failure that asks by name for
    /// those that are neither kept nor given.
    Parameters parametersForRetry(const RunRecord& run, const Parameters& given);

    /// Stores the run's own fields, its new samples and the evaluations at the `changed` positions, in one transaction.
    void update(const RunRecord& run, std::span<const int> changed);

    /// Newest first, with no evaluations, samples or setup. An empty `dataflow` means all of them.
    /// Here and in `run`, reading again is cheap: only what changed meanwhile is loaded.
    std::vector<RunRecord> summaries(const QString& dataflow = {});

    /// Null if there is none. It is the same object for as long as the run does not change.
    RunPtr run(qint64 id);

    /// Like `run`, but throws a Failure if there is none.
    RunPtr existingRun(qint64 id);

    /// Those that `comparableRuns` names, as far as they hold a bearable number of evaluations.
    std::vector<RunPtr> runsBefore(const RunRecord& later);

    /// Removes all but the newest runs of a dataflow, and their logs.
    void prune(const QString& dataflow, int kept);

    /// The last measurements of a dataflow at several limits, by limit.
    std::vector<Trial> trials(const QString& dataflow);
    void setTrials(const QString& dataflow, const std::vector<Trial>& trials);

    /// How long each query took when it last succeeded, in milliseconds. Looks back 20 runs.
    QHash<QString, double> lastDurations(const QString& dataflow);

    /// Gives a dataflow's runs its new name.
    void rename(const QString& dataflow, const QString& name);

    /// The process that is making this run, if it still is.
    std::optional<qint64> processOf(qint64 id);

    /// The workspace keeps its last 10,000 queries, redacted.
    void addQuery(const QueryRecord& query);

    /// Oldest first.
    std::vector<QueryRecord> queries(const QString& database);

private:
    struct Database;
    std::unique_ptr<Database> database_;
};

} // namespace millrace
