#include "model/runs/analysis.h"

#include <algorithm>
#include <numeric>

namespace millrace {
namespace {

/// Counts how many intervals are open at each moment.
class Overlap {
public:
    void add(double fromMs, Moment toMs, int count = 1) {
        changes_.emplace_back(fromMs, count);
        if (toMs) {
            changes_.emplace_back(*toMs, -count);
        }
    }

    Series series() {
        std::ranges::sort(changes_);
        Series open{{0}, {0}};
        for (const auto& [atMs, change] : changes_) {
            if (atMs > open.atMs.back()) {
                open.atMs.push_back(atMs);
                open.values.push_back(open.values.back());
            }
            open.values.back() += change;
        }
        return open;
    }

private:
    std::vector<std::pair<double, int>> changes_;
};

} // namespace

double Series::at(double ms) const {
    const auto after = std::ranges::upper_bound(atMs, ms);
    return after == atMs.begin() ? 0 : values[after - atMs.begin() - 1];
}

RunAnalysis::RunAnalysis(RunPtr run, double nowMs) : run_(std::move(run)), slotFreedBy_(size(), -1), critical_(size()) {
    statistics_.durationMs = std::max(lastMoment(*run_), isLive() ? nowMs : 0);
    for (int evaluation = 0; evaluation < size(); ++evaluation) {
        std::vector<int>& ofQuery = byQuery_[at(evaluation).query];
        if (ofQuery.empty()) {
            queries_ << at(evaluation).query;
        }
        ofQuery.push_back(evaluation);
    }
    traceTracks();
    sumUp();
    traceSlots();
    traceCriticalPath();
}

std::vector<int> RunAnalysis::dependencies(int evaluation) const {
    const int first = byQuery_.find(at(evaluation).query)->front();
    if (at(evaluation).partition && !at(first).partition) {
        return {first};
    }
    std::vector<int> found;
    for (const QString& query : at(evaluation).dependsOn) {
        std::ranges::copy(evaluationsOf(query), std::back_inserter(found));
    }
    return found;
}

Moment RunAnalysis::durationMs(int evaluation) const {
    const Moment start = at(evaluation).startMs;
    return start ? Moment(endMs(evaluation) - *start) : std::nullopt;
}

double RunAnalysis::waitedMs(int evaluation, WaitCause cause) const {
    double total = 0;
    for (const Wait& wait : at(evaluation).waits) {
        total += wait.cause == cause ? wait.endMs.value_or(endMs(evaluation)) - wait.startMs : 0;
    }
    return total;
}

double RunAnalysis::waitedMs(int evaluation) const {
    using enum WaitCause;
    return waitedMs(evaluation, Dependency) + waitedMs(evaluation, Slot) + waitedMs(evaluation, Engine) +
           waitedMs(evaluation, Source) + waitedMs(evaluation, Retry);
}

Moment RunAnalysis::cpuMsBetween(double fromMs, double toMs) const {
    const std::vector<Sample>& samples = run_->samples;
    if (samples.empty()) {
        return std::nullopt;
    }
    const auto cpuAt = [&](double ms) {
        const auto after = std::ranges::upper_bound(samples, ms, {}, &Sample::atMs);
        if (after == samples.end()) {
            return samples.back().cpuMs;
        }
        const Sample before = after == samples.begin() ? Sample() : *std::prev(after);
        return before.cpuMs + ((after->cpuMs - before.cpuMs) * (ms - before.atMs) / (after->atMs - before.atMs));
    };
    return cpuAt(toMs) - cpuAt(fromMs);
}

void RunAnalysis::sumUp() {
    double busyMs = 0;
    for (int evaluation = 0; evaluation < size(); ++evaluation) {
        const EvaluationRecord& record = at(evaluation);
        const auto setup = run_->setup.queries.find(record.query);
        const bool isOnlyStaged =
            setup != run_->setup.queries.end() && !setup->settings.isEmpty() && setup->destination().isEmpty();
        busyMs += durationMs(evaluation).value_or(0) - waitedMs(evaluation, WaitCause::Engine);
        statistics_.rows += isOnlyStaged ? 0 : record.rowsWritten;
        statistics_.bytes += isOnlyStaged ? 0 : record.bytesWritten;
        statistics_.rowsSetAside += record.rowsSetAside;
        statistics_.retryWaitMs += waitedMs(evaluation, WaitCause::Retry);
        statistics_.slotWaitMs += waitedMs(evaluation, WaitCause::Slot);
        statistics_.engineWaitMs += waitedMs(evaluation, WaitCause::Engine);
        statistics_.sourceWaitMs += waitedMs(evaluation, WaitCause::Source);
    }
    statistics_.peakRunning = int(tracks_.running.peak);
    statistics_.averageRunning = statistics_.durationMs > 0 ? busyMs / statistics_.durationMs : 0;
    statistics_.peakMemoryBytes = qint64(tracks_.memoryBytes.peak);
}

void RunAnalysis::traceTracks() {
    Overlap running;
    Overlap queued;
    for (const EvaluationRecord& evaluation : run_->evaluations) {
        if (evaluation.startMs) {
            running.add(*evaluation.startMs, evaluation.endMs);
        }
        for (const Wait& wait : evaluation.waits) {
            if (wait.cause == WaitCause::Slot) {
                queued.add(wait.startMs, wait.endMs);
            } else if (wait.cause == WaitCause::Engine && evaluation.startMs && wait.startMs >= *evaluation.startMs) {
                running.add(wait.startMs, wait.endMs ? wait.endMs : evaluation.endMs, -1);
            }
        }
    }
    tracks_.running = running.series();
    tracks_.queued = queued.series();

    Sample before;
    for (const Sample& sample : run_->samples) {
        if (sample.atMs > before.atMs) {
            // The system counts CPU time in ticks, so a short interval can seem to have used more than there is.
            const double busy = (sample.cpuMs - before.cpuMs) / (sample.atMs - before.atMs);
            tracks_.cores.atMs.push_back(before.atMs);
            tracks_.cores.values.push_back(std::min<double>(busy, run_->cores));
            tracks_.memoryBytes.atMs.push_back(before.atMs);
            tracks_.memoryBytes.values.push_back(double(sample.memoryBytes));
            before = sample;
        }
    }
    traceOtherProcesses();
    for (Series* series :
         {&tracks_.running, &tracks_.queued, &tracks_.cores, &tracks_.machineCores, &tracks_.memoryBytes}) {
        series->peak = series->values.empty() ? 0 : std::ranges::max(series->values);
    }
}

void RunAnalysis::traceOtherProcesses() {
    // Their time is known only in ticks, so it is averaged over a stretch that holds many.
    constexpr double reachMs = 150;
    const std::vector<Sample>& samples = run_->samples;
    if (samples.empty() || samples.back().otherCpuMs <= 0) {
        return;
    }
    Series& machine = tracks_.machineCores = tracks_.cores;
    for (size_t i = 0; i < machine.atMs.size(); ++i) {
        const Sample& from = *std::ranges::lower_bound(samples, machine.atMs[i] - reachMs, {}, &Sample::atMs);
        const auto after = std::ranges::upper_bound(samples, machine.atMs[i] + reachMs, {}, &Sample::atMs);
        const Sample& to = after == samples.end() ? samples.back() : *after;
        const double others = to.atMs > from.atMs ? (to.otherCpuMs - from.otherCpuMs) / (to.atMs - from.atMs) : 0;
        machine.values[i] = std::min<double>(run_->cores, machine.values[i] + std::max(0.0, others));
    }
}

void RunAnalysis::traceSlots() {
    std::vector<std::tuple<int, double, int>> starts;
    for (int evaluation = 0; evaluation < size(); ++evaluation) {
        if (const EvaluationRecord& record = at(evaluation); record.slot && record.startMs) {
            starts.emplace_back(*record.slot, *record.startMs, evaluation);
        }
    }
    std::ranges::sort(starts);
    for (size_t next = 1; next < starts.size(); ++next) {
        const auto [slot, startMs, evaluation] = starts[next];
        if (std::get<0>(starts[next - 1]) == slot &&
            std::ranges::count(at(evaluation).waits, WaitCause::Slot, &Wait::cause) > 0) {
            slotFreedBy_[evaluation] = std::get<2>(starts[next - 1]);
        }
    }
}

void RunAnalysis::traceCriticalPath() {
    const auto later = [this](int latest, int evaluation) {
        const bool isLater = at(evaluation).startMs && (latest < 0 || endMs(evaluation) > endMs(latest));
        return isLater ? evaluation : latest;
    };
    int link = -1;
    for (int evaluation = 0; evaluation < size(); ++evaluation) {
        link = later(link, evaluation);
    }
    while (link >= 0 && !critical_[link]) {
        critical_[link] = true;
        criticalPath_.push_back(link);
        if (slotFreedBy_[link] >= 0) {
            link = slotFreedBy_[link];
        } else {
            const std::vector<int> needed = dependencies(link);
            link = std::accumulate(needed.begin(), needed.end(), -1, later);
        }
    }
    std::ranges::reverse(criticalPath_);
}

} // namespace millrace
