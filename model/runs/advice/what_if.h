#pragma once

#include "model/runs/analysis.h"
#include "model/schedule/work.h"

namespace millrace {

struct Estimate {
    int limit = 1;
    double durationMs = 0;
};

/// Whether any of its queries did. Nothing is known of how busy a cluster was, so such a run cannot be replayed.
bool ranOnCluster(const RunRecord& run);

/// Replays a run through the scheduler on a virtual clock, to estimate its duration at another limit, or after a
/// change.
///
/// An evaluation goes through the stages that were recorded of it. Waiting takes no core, but may take a connection.
/// Work would keep some cores busy if it had the machine to itself, and the engine's needs a turn. When those that work
/// want more cores than there are, all slow down alike.
class WhatIf {
public:
    /// Some of an evaluation's time, as it was recorded.
    struct Part {
        double workMs = 0;
        double sourceMs = 0;
        double delayMs = 0;
        double retryMs = 0;

        static Part of(const StepRecord& step) { return {step.workMs(), step.waitMs, step.spent[Work::Delay]}; }

        double totalMs() const { return workMs + sourceMs + delayMs + retryMs; }
        Part& operator+=(const Part& other);
        Part operator*(double factor) const;
    };

    explicit WhatIf(const RunAnalysis& analysis);

    /// False for a run that is going, did nothing, or has no record of its CPU use.
    static bool canReplay(const RunRecord& run);

    /// Scaled so that the run's own limit gives the time that it took.
    double durationMs(std::optional<int> limit) const { return scale_ * replayedMs(limit); }

    /// Before that scaling.
    double replayedMs(std::optional<int> limit) const;

    /// At limits from 1 to the highest, closer together at the low end.
    std::vector<Estimate> curve() const;

    /// How much shorter a changed copy is, at the run's own limit.
    double gainOf(const WhatIf& changed) const { return measuredMs_ - changed.durationMs(limit_); }

    void spare(int evaluation, const Part& part);

    /// That much of its row-wise work runs on all cores.
    void spread(int evaluation, double workMs);

    /// Work that several evaluations each did is done once, before them, and costs `extraMs` more.
    void shareOnce(const std::vector<std::pair<int, Part>>& parts, double extraMs);

    void setConnectionLimit(const QString& source, int limit);

private:
    struct Stage {
        enum class Kind : std::uint8_t { Delay, Retry, Source, RowWise, Engine };

        Kind kind = Kind::Delay;
        double recordedMs = 0;
        double ms = 0; ///< With the machine to itself.
        double cores = 0;
        bool takesTurn = false;
        bool takesConnection = false;
    };

    struct Load {
        std::vector<Stage> stages;
        int source = -1; ///< The one that it waited for longest.

        double recordedMs(Stage::Kind kind) const;
    };

    class Replay;

    Load loadOf(const RunAnalysis& analysis, int evaluation);
    void connect(Load& load, const Profile& profile);
    static Load portionOf(Load load, const Part& part, bool rest);

    std::vector<Job> jobs_;
    std::vector<Load> loads_;
    QStringList sources_;
    std::vector<int> connectionLimits_;
    int cores_;
    int engineTurns_;
    std::optional<int> limit_;
    QMap<QString, int> ownLimits_;
    double measuredMs_;
    double overheadMs_ = 0; ///< Before the first evaluation and after the last.
    double scale_ = 1;
};

/// Where a curve stops falling: the lowest limit that comes within 3% of the best.
Estimate knee(const std::vector<Estimate>& curve);

/// The curve bent so that it passes through what was measured. Between two such limits the correction changes evenly,
/// and beyond them it stays as it is. Of several measurements at one limit, the first counts.
std::vector<Estimate> corrected(std::vector<Estimate> curve, const std::vector<Estimate>& measured);

/// Between its points, on a straight line.
double estimateAt(const std::vector<Estimate>& curve, int limit);

} // namespace millrace
