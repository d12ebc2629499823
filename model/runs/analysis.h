#pragma once

#include "model/runs/run_record.h"

#include <QHash>

namespace millrace {

/// A run in a few numbers.
struct RunStatistics {
    double durationMs = 0;
    int peakRunning = 0; ///< Like the next, without those that only wait for the engine.
    double averageRunning = 0;
    qint64 rows = 0; ///< Into destinations, and not into staging. So are the bytes.
    qint64 rowsSetAside = 0;
    qint64 bytes = 0;
    qint64 peakMemoryBytes = 0;
    double slotWaitMs = 0; ///< Like the next three, summed over the evaluations.
    double engineWaitMs = 0;
    double sourceWaitMs = 0;
    double retryWaitMs = 0;

    /// A wait for a dependency is no loss, since no setting could spare it.
    double lostMs() const { return slotWaitMs + engineWaitMs + sourceWaitMs + retryWaitMs; }
};

/// A quantity over time. Each value holds until the next one's moment, and the last until the run's end.
struct Series {
    std::vector<double> atMs;
    std::vector<double> values;
    double peak = 0;

    double at(double ms) const;
};

struct Tracks {
    Series running;
    Series queued;       ///< Ready, and waiting for a slot.
    Series cores;        ///< How many were busy.
    Series machineCores; ///< Those, and the ones that other processes kept busy. Empty if that is not known.
    Series memoryBytes;
};

/// What follows from a run's record: where the time went and why. Evaluations go by their positions in the record.
class RunAnalysis {
public:
    /// While the run goes, whatever has not ended counts up to `nowMs`.
    explicit RunAnalysis(RunPtr run, double nowMs = 0);

    const RunRecord& run() const { return *run_; }
    const EvaluationRecord& at(int evaluation) const { return run_->evaluations[evaluation]; }
    int size() const { return int(run_->evaluations.size()); }
    bool isLive() const { return run_->status == Status::Running; }

    const RunStatistics& statistics() const { return statistics_; }
    const Tracks& tracks() const { return tracks_; }

    /// The queries in the record's order, and the evaluations of one.
    const QStringList& queries() const { return queries_; }
    std::vector<int> evaluationsOf(const QString& query) const { return byQuery_.value(query); }

    /// Whether it only divided its query into partitions, which have the rows.
    bool isDivision(int evaluation) const {
        return !at(evaluation).partition && byQuery_.find(at(evaluation).query)->size() > 1;
    }

    /// What had to end before it could start. For a partition, that is the evaluation that divided its query.
    std::vector<int> dependencies(int evaluation) const;

    /// The evaluation whose slot it queued for, or -1 if it did not queue.
    int slotFreedBy(int evaluation) const { return slotFreedBy_[evaluation]; }

    /// The chain that decided when the run ended, in order: each one started when the one before it ended, as its last
    /// dependency or as the holder of its slot.
    const std::vector<int>& criticalPath() const { return criticalPath_; }
    bool isCritical(int evaluation) const { return critical_[evaluation]; }

    double endMs(int evaluation) const { return at(evaluation).endMs.value_or(statistics_.durationMs); }
    Moment durationMs(int evaluation) const; ///< Empty if it has not started.
    double waitedMs(int evaluation, WaitCause cause) const;
    double waitedMs(int evaluation) const;

    /// The CPU time of the whole process between two moments. Empty if none was recorded.
    Moment cpuMsBetween(double fromMs, double toMs) const;

private:
    void sumUp();
    void traceTracks();
    void traceOtherProcesses();
    void traceSlots();
    void traceCriticalPath();

    RunPtr run_;
    RunStatistics statistics_;
    Tracks tracks_;
    QStringList queries_;
    QHash<QString, std::vector<int>> byQuery_;
    std::vector<int> slotFreedBy_;
    std::vector<int> criticalPath_;
    std::vector<bool> critical_;
};

} // namespace millrace
