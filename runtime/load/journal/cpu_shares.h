#pragma once

#include <QHash>

namespace millrace {

/// Shares out the process's CPU time equally among the evaluations that are working at each moment. No closer account
/// can be had, since the engine's threads serve all of them.
class CpuShares {
public:
    /// When a job stops working, returns the milliseconds that have fallen to it since it began to.
    double update(int job, bool works);

private:
    double lastCpuMs_ = 0;
    double eachMs_ = 0;           ///< What one that had always been working would have by now.
    QHash<int, double> joinedAt_; ///< Those that work, with `eachMs_` as it was.
};

} // namespace millrace
