#include "runtime/load/journal/trace_sampler.h"

namespace millrace {

TraceSampler::TraceSampler(std::chrono::microseconds period, std::function<double()> engineCpuMs)
    : period_(period), engineCpuMs_(std::move(engineCpuMs)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void TraceSampler::add(const std::shared_ptr<m::Trace>& trace) {
    const std::scoped_lock lock(mutex_);
    traces_.push_back(trace);
    if (traces_.size() == 1) {
        added_.notify_one();
    }
}

void TraceSampler::remove(const std::shared_ptr<m::Trace>& trace) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(inEngine_, trace) > 0) {
        sample();
    }
    std::erase(traces_, trace);
    std::erase(inEngine_, trace);
}

void TraceSampler::run(const std::stop_token& stop) {
    // So that sampling hundreds of evaluations costs no more than sampling a few.
    constexpr std::chrono::microseconds periodPerTrace(100);
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [this] { return !traces_.empty(); }) && !stop.stop_requested()) {
        added_.wait_for(lock, stop, std::max(period_, periodPerTrace * int(traces_.size())), [] { return false; });
        sample();
    }
}

void TraceSampler::sample() {
    std::vector<std::shared_ptr<m::Trace>> found;
    std::ranges::copy_if(traces_, std::back_inserter(found), &m::Trace::sample);
    if (!found.empty()) {
        inEngine_ = std::move(found);
    }
    if (inEngine_.empty()) {
        return;
    }
    const double cpuMs = engineCpuMs_();
    for (const std::shared_ptr<m::Trace>& trace : inEngine_) {
        trace->cpu().add((cpuMs - sharedCpuMs_) / double(inEngine_.size()));
    }
    sharedCpuMs_ = cpuMs;
}

} // namespace millrace
