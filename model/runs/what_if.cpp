#include "model/runs/what_if.h"

#include "model/schedule/scheduler.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace millrace {

class WhatIf::Replay {
public:
    Replay(const WhatIf& model, std::optional<int> limit)
        : model_(model), scheduler_(model.jobs_, limit), freeTurns_(model.engineTurns_) {}

    double run() {
        constexpr double never = std::numeric_limits<double>::infinity();
        apply(scheduler_.begin());
        while (!scheduler_.done()) {
            const double slowdown = std::max(1.0, wantedCores_ / model_.cores_);
            const double toDelayEnd = delayed_.empty() ? never : delayed_.top().first - nowMs_;
            const double toWorkEnd = working_.empty() ? never : (working_.top().first - workClockMs_) * slowdown;
            const double step = std::min(toDelayEnd, toWorkEnd);
            nowMs_ += step;
            workClockMs_ += step / slowdown;
            if (toDelayEnd <= toWorkEnd) {
                endDelay(take(delayed_));
            } else {
                endWork(take(working_));
            }
        }
        return nowMs_;
    }

private:
    /// Jobs by the moment at which they end.
    using EndQueue = std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>;

    static int take(EndQueue& ending) {
        const int job = ending.top().second;
        ending.pop();
        return job;
    }

    void apply(const Scheduler::Events& events) {
        for (const Scheduler::Event& event : events) {
            if (event.kind == Scheduler::Event::Kind::Start) {
                delayed_.emplace(nowMs_ + model_.loads_[event.job].delayMs, event.job);
            }
        }
    }

    void endDelay(int job) {
        const Load& load = model_.loads_[job];
        if (load.heavy && freeTurns_ == 0) {
            awaitingTurn_.push(job);
            return;
        }
        freeTurns_ -= load.heavy ? 1 : 0;
        wantedCores_ += load.cores;
        working_.emplace(workClockMs_ + load.workMs, job);
    }

    void endWork(int job) {
        const Load& load = model_.loads_[job];
        wantedCores_ -= load.cores;
        freeTurns_ += load.heavy ? 1 : 0;
        if (load.heavy && !awaitingTurn_.empty()) {
            endDelay(awaitingTurn_.front());
            awaitingTurn_.pop();
        }
        apply(scheduler_.finish(job, true));
    }

    const WhatIf& model_;
    Scheduler scheduler_;
    double nowMs_ = 0;
    double workClockMs_ = 0; ///< Falls behind the other while cores are short.
    double wantedCores_ = 0;
    int freeTurns_;
    EndQueue delayed_;
    EndQueue working_; ///< On the work clock.
    std::queue<int> awaitingTurn_;
};

bool WhatIf::canReplay(const RunRecord& run) {
    return run.cores > 0 && run.status != Status::Running && !run.evaluations.empty();
}

WhatIf::WhatIf(const RunAnalysis& analysis)
    : cores_(std::max(1, analysis.run().cores)), engineTurns_(std::max(1, analysis.run().engineTurns)) {
    const double endMs = analysis.statistics().durationMs;
    double firstStart = endMs;
    double lastEnd = 0;
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        const Load& load = loads_.emplace_back(loadOf(analysis, evaluation));
        jobs_.push_back({.dependsOn = analysis.dependencies(evaluation), .expectedMs = load.delayMs + load.workMs});
        if (const Moment start = analysis.at(evaluation).startMs) {
            firstStart = std::min(firstStart, *start);
            lastEnd = std::max(lastEnd, analysis.endMs(evaluation));
        }
    }
    overheadMs_ = endMs - std::max(0.0, lastEnd - firstStart);
}

WhatIf::Load WhatIf::loadOf(const RunAnalysis& analysis, int evaluation) {
    const EvaluationRecord& record = analysis.at(evaluation);
    const EvaluationDetails& details = record.details;
    const double spanMs = analysis.durationMs(evaluation).value_or(0);
    const double delayMs = details.idleMs + analysis.waitedMs(evaluation, WaitCause::Source);
    const double activeMs = spanMs - delayMs - analysis.waitedMs(evaluation, WaitCause::Engine);
    if (activeMs <= 0 || details.cpuMs <= 0) {
        return {.delayMs = delayMs + std::max(0.0, activeMs)};
    }
    // What it got is what it wanted, unless others kept the machine full. Then it wanted what its kind of work does.
    const double machine = analysis.run().cores;
    const double got = details.cpuMs / activeMs;
    const double endMs = analysis.endMs(evaluation);
    const double busy = analysis.cpuMsBetween(endMs - spanMs, endMs).value_or(details.cpuMs) / spanMs;
    const double fullness = std::clamp(((busy / machine) - 0.7) / 0.2, 0.0, 1.0);
    const double rivalry = std::clamp(2 * (busy - got), 0.0, 1.0);
    const bool parallel = details.heavy && record.engine != EngineUsed::RowWise && record.engine != EngineUsed::Mixed;
    const double usual = parallel ? std::max(1.0, 0.85 * machine) : 1;
    const double cores = std::lerp(got, std::max(got, usual), fullness * rivalry);
    return {delayMs, details.cpuMs / cores, std::min(cores, machine), details.heavy};
}

double WhatIf::durationMs(std::optional<int> limit) const {
    return overheadMs_ + Replay(*this, limit).run();
}

std::vector<Estimate> WhatIf::curve() const {
    std::vector<Estimate> estimates;
    for (int limit = 1; estimates.empty() || estimates.back().limit < maxConcurrencyLimit;
         limit = std::min(limit < 16 ? limit + 1 : limit * 5 / 4, maxConcurrencyLimit)) {
        const bool allFit = !estimates.empty() && std::cmp_greater_equal(estimates.back().limit, jobs_.size());
        estimates.push_back({limit, allFit ? estimates.back().durationMs : durationMs(limit)});
    }
    return estimates;
}

Estimate knee(const std::vector<Estimate>& curve) {
    const double best = std::ranges::min(curve, {}, &Estimate::durationMs).durationMs;
    return *std::ranges::find_if(curve, [&](const Estimate& each) { return each.durationMs <= 1.03 * best; });
}

} // namespace millrace
