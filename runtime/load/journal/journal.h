#pragma once

#include "model/runs/redactor.h"
#include "model/runs/run_record.h"
#include "runtime/load/history/history.h"
#include "runtime/load/journal/trace_sampler.h"

#include <chrono>
#include <functional>
#include <mutex>
#include <set>

namespace spdlog {
class logger;
}

namespace millrace {

/// The record of a run that is going on. Any thread may note what happens; `begin`, `tick` and `end` belong to the
/// thread that made it. All that leaves it, for the history, the log or the caller, is redacted.
class Journal {
public:
    /// Unless it is `kept`, the run gets no id, its steps are not followed, and nothing of it is stored.
    Journal(const QString& workspace, const QString& dataflow, Trigger trigger, bool kept);

    /// Stores the run with all that `plan` says of it beforehand, and opens its log. Throws a Failure.
    void begin(RunRecord plan);

    struct Tracing {
        m::Trace::Steps steps;
        std::function<void(Profile&)> describe; ///< Completes a profile, whenever the record takes one.
    };

    /// Before the first evaluation starts, with what each dataflow needs by its name.
    void startTracing(std::map<QString, Tracing> dataflows, std::function<double()> engineCpuMs);

    /// Of an evaluation that is running.
    std::shared_ptr<m::Trace> traceOf(int job);

    /// Takes a sample and stores what has changed, each if it is due. Returns whether `record` is new.
    /// Throws a Failure.
    bool tick();
    std::chrono::steady_clock::time_point nextTick() const;
    const RunRecord& record() const { return stored_; }

    RunRecord end(bool cancelled, std::optional<QString> error);

    /// Each of these ends the evaluation's wait, if it has one open.
    void wait(int job, WaitCause cause, const QString& on = {});
    void resume(int job);
    void ready(int job);
    void start(int job, int slot);
    void finish(int job, Status status, std::optional<QString> error = {});

    /// Takes back the start of an evaluation, which will start again.
    void postpone(int job, const QString& reason);
    void dependsOn(int job, const QStringList& queries);

    /// Adds evaluations after all the others.
    void add(const std::vector<EvaluationRecord>& evaluations);

    /// For one that succeeded, but whose rows were then not committed.
    void revoke(int job, Status status, std::optional<QString> reason);

    void phase(int job, const QString& name);
    bool hasBegunToCommit(int job);
    void usesEngine(int job, EngineUsed engine);
    void refusedByCluster(int job, const QString& reason);
    void wrote(int job, const QString& place, qint64 rows, qint64 bytes, qint64 rowsSetAside = 0);

    /// The details name queries as their own dataflow does.
    void detail(int job, const std::function<void(EvaluationDetails&)>& change);

    /// Keeps the first few that differ.
    void warn(int job, const QString& text);

    /// Goes only to the log.
    void remark(int job, const QString& text);

    /// Keeps a value that was sent to a server out of the record.
    void conceal(const QString& value);

    /// Those of the history. A run that is not kept does without them, if it cannot be read.
    QHash<QString, double> lastDurations(const QString& dataflow);

    /// Of each query, over all of its partitions.
    QHash<QString, Status> statuses();

    bool hasBegun() const { return begun_; }
    History& history() { return history_; }

private:
    template <typename Change>
    void note(int job, const QString& line, Change change);
    void follow(int job);
    void takeProfile(int job, m::Trace& trace);
    void sample();
    void flush();
    double now() const;

    QString workspace_;
    bool kept_;
    bool begun_ = false;
    History history_;
    std::shared_ptr<spdlog::logger> log_;
    std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    double cpuAtStart_;
    double machineCpuAtStart_;
    double nextProfilesMs_ = 0;
    double nextSampleMs_ = 0;
    double nextFlushMs_ = 0;
    int quietFlushes_ = 0;
    RunRecord stored_; ///< Its evaluations are copies, so that storing them holds up no other thread.

    std::mutex mutex_;
    std::vector<EvaluationRecord> evaluations_;
    std::set<int> changed_;
    std::map<QString, Tracing> tracing_;
    std::map<int, std::shared_ptr<m::Trace>> traces_;
    std::optional<TraceSampler> sampler_;
    Redactor redactor_;
    QSet<QString> concealed_;
};

} // namespace millrace
