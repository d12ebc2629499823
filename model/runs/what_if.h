#pragma once

#include "model/runs/analysis.h"
#include "model/schedule/work.h"

namespace millrace {

struct Estimate {
    int limit = 1;
    double durationMs = 0;
};

/// Replays a run through the scheduler on a virtual clock, to estimate its duration at another limit.
///
/// An evaluation is a delay, which needs no core, and then its work, which would keep a certain number of cores busy if
/// it had the machine to itself. When those that work want more cores than there are, all slow down alike.
class WhatIf {
public:
    explicit WhatIf(const RunAnalysis& analysis);

    /// False for a run that is going, did nothing, or has no record of its CPU use.
    static bool canReplay(const RunRecord& run);

    double durationMs(std::optional<int> limit) const;

    /// At limits from 1 to the highest, closer together at the low end.
    std::vector<Estimate> curve() const;

private:
    struct Load {
        double delayMs = 0;
        double workMs = 0; ///< With the machine to itself.
        double cores = 0;
        bool heavy = false;
    };
    class Replay;

    static Load loadOf(const RunAnalysis& analysis, int evaluation);

    std::vector<Job> jobs_;
    std::vector<Load> loads_;
    int cores_;
    int engineTurns_;
    double overheadMs_ = 0; ///< Before the first evaluation and after the last.
};

/// Where a curve stops falling: the lowest limit that comes within 3% of the best.
Estimate knee(const std::vector<Estimate>& curve);

} // namespace millrace
