#pragma once

#include "runtime/values/context/trace.h"

#include <condition_variable>
#include <functional>
#include <thread>

namespace millrace {

/// Samples the traces of the evaluations that are running, on a thread of its own. The engine's threads serve all
/// statements, so their CPU time is shared equally by the evaluations that a sample finds in the engine.
class TraceSampler {
public:
    TraceSampler(std::chrono::microseconds period, std::function<double()> engineCpuMs);

    void add(const std::shared_ptr<m::Trace>& trace);
    void remove(const std::shared_ptr<m::Trace>& trace);

private:
    void run(const std::stop_token& stop);
    void sample();

    std::chrono::microseconds period_;
    std::function<double()> engineCpuMs_;
    double sharedCpuMs_ = 0;

    std::mutex mutex_;
    std::condition_variable_any added_;
    std::vector<std::shared_ptr<m::Trace>> traces_;
    std::vector<std::shared_ptr<m::Trace>> inEngine_; ///< At the last sample that found any.
    std::jthread thread_;                             ///< Last, so that it ends before what it uses.
};

} // namespace millrace
