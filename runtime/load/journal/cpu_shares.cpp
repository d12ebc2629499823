#include "runtime/load/journal/cpu_shares.h"

#include "runtime/platform/process.h"

namespace millrace {

double CpuShares::update(int job, bool works) {
    if (works == joinedAt_.contains(job)) {
        return 0;
    }
    const double cpuMs = platform::cpuMilliseconds();
    eachMs_ += joinedAt_.isEmpty() ? 0 : (cpuMs - lastCpuMs_) / double(joinedAt_.size());
    lastCpuMs_ = cpuMs;
    if (works) {
        joinedAt_.insert(job, eachMs_);
        return 0;
    }
    return eachMs_ - joinedAt_.take(job);
}

} // namespace millrace
