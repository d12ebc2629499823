#include "model/runs/advice/what_if.h"

#include "model/runs/workspace_runs.h"
#include "model/schedule/scheduler.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace millrace {
namespace {

/// The share of the machine that the engine keeps busy when it has it to itself.
constexpr double engineShare = 0.92;

/// Turns or connections, which go to those that wait in the order in which they came.
struct Places {
    bool take(int job) {
        if (free == 0) {
            waiting.push(job);
            return false;
        }
        --free;
        return true;
    }

    /// Gives the job that has the place now, if one waited.
    std::optional<int> release() {
        if (waiting.empty()) {
            ++free;
            return std::nullopt;
        }
        const int job = waiting.front();
        waiting.pop();
        return job;
    }

    int free = 0;
    std::queue<int> waiting;
};

/// A record of the first release has only sums.
std::vector<TimeSlice> slicesOf(const RunAnalysis& analysis, int evaluation) {
    const EvaluationRecord& record = analysis.at(evaluation);
    if (record.details.profile.exists() || !record.startMs) {
        return record.details.profile.slices;
    }
    const double idleMs = record.details.idleMs + analysis.waitedMs(evaluation, WaitCause::Source);
    const double activeMs = std::max(0.0, analysis.durationMs(evaluation).value_or(0) - idleMs -
                                              analysis.waitedMs(evaluation, WaitCause::Engine));
    const bool isParallel = record.details.heavy && record.engine == EngineUsed::Folded;
    TimeSlice whole{*record.startMs, analysis.endMs(evaluation), {}, idleMs, isParallel ? activeMs : 0};
    whole.spent[Work::Delay] = idleMs;
    whole.spent[Work::Transform] = activeMs;
    return {whole};
}

} // namespace

class WhatIf::Replay {
public:
    Replay(const WhatIf& model, std::optional<int> limit)
        : model_(model), scheduler_(model.jobs_, limit, model.ownLimits_), turns_{model.engineTurns_},
          states_(model.jobs_.size()) {
        for (const int connections : model.connectionLimits_) {
            connections_.push_back({connections});
        }
    }

    double run() {
        constexpr double never = std::numeric_limits<double>::infinity();
        apply(scheduler_.begin());
        while (!scheduler_.done()) {
            if (!ready_.empty()) {
                const int job = ready_.front();
                ready_.pop();
                beginStage(job);
                continue;
            }
            const double slowdown = std::max(1.0, wantedCores_ / model_.cores_);
            const double toWaitEnd = waiting_.empty() ? never : waiting_.top().first - nowMs_;
            const double toWorkEnd = working_.empty() ? never : (working_.top().first - workClockMs_) * slowdown;
            const double step = std::min(toWaitEnd, toWorkEnd);
            nowMs_ += step;
            workClockMs_ += step / slowdown;
            endStage(toWaitEnd <= toWorkEnd ? waiting_ : working_);
        }
        return nowMs_;
    }

private:
    /// Jobs by the moment at which their stages end.
    using EndQueue = std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>>;

    struct State {
        size_t stage = 0;
        bool hasTurn = false;
        bool hasConnection = false;
    };

    void apply(const Scheduler::Events& events) {
        for (const Scheduler::Event& event : events) {
            if (event.kind == Scheduler::Event::Kind::Start) {
                ready_.push(event.job);
            }
        }
    }

    void release(Places& places, int job, bool State::* has) {
        states_[job].*has = false;
        if (const std::optional<int> next = places.release()) {
            states_[*next].*has = true;
            ready_.push(*next);
        }
    }

    void beginStage(int job) {
        const Load& load = model_.loads_[job];
        State& state = states_[job];
        const bool isDone = state.stage == load.stages.size();
        const Stage stage = isDone ? Stage() : load.stages[state.stage];
        const bool needsConnection = stage.takesConnection && !state.hasConnection;
        if (state.hasTurn && (!stage.takesTurn || needsConnection)) {
            release(turns_, job, &State::hasTurn);
        }
        if (state.hasConnection && !stage.takesConnection) {
            release(connections_[load.source], job, &State::hasConnection);
        }
        if (isDone) {
            return apply(scheduler_.finish(job, true));
        }
        if (needsConnection && !(state.hasConnection = connections_[load.source].take(job))) {
            return;
        }
        if (stage.takesTurn && !state.hasTurn && !(state.hasTurn = turns_.take(job))) {
            return;
        }
        wantedCores_ += stage.cores;
        stage.cores > 0 ? working_.emplace(workClockMs_ + stage.ms, job) : waiting_.emplace(nowMs_ + stage.ms, job);
    }

    void endStage(EndQueue& ending) {
        const int job = ending.top().second;
        ending.pop();
        wantedCores_ -= model_.loads_[job].stages[states_[job].stage++].cores;
        ready_.push(job);
    }

    const WhatIf& model_;
    Scheduler scheduler_;
    double nowMs_ = 0;
    double workClockMs_ = 0; ///< Falls behind the other while cores are short.
    double wantedCores_ = 0;
    Places turns_;
    std::vector<Places> connections_;
    std::vector<State> states_;
    std::queue<int> ready_; ///< To begin a stage.
    EndQueue waiting_;
    EndQueue working_; ///< On the work clock.
};

WhatIf::Part& WhatIf::Part::operator+=(const Part& other) {
    return *this = {workMs + other.workMs, sourceMs + other.sourceMs, delayMs + other.delayMs, retryMs + other.retryMs};
}

WhatIf::Part WhatIf::Part::operator*(double factor) const {
    return {workMs * factor, sourceMs * factor, delayMs * factor, retryMs * factor};
}

double WhatIf::Load::recordedMs(Stage::Kind kind) const {
    double total = 0;
    for (const Stage& stage : stages) {
        total += stage.kind == kind ? stage.recordedMs : 0;
    }
    return total;
}

bool ranOnCluster(const RunRecord& run) {
    return std::ranges::count(run.evaluations, EngineUsed::Cluster, &EvaluationRecord::engine) > 0;
}

bool WhatIf::canReplay(const RunRecord& run) {
    return run.cores > 0 && run.status != Status::Running && !run.evaluations.empty() && !ranOnCluster(run);
}

WhatIf::WhatIf(const RunAnalysis& analysis)
    : cores_(std::max(1, analysis.run().cores)), engineTurns_(std::max(1, analysis.run().engineTurns)),
      limit_(analysis.run().concurrencyLimit), ownLimits_(analysis.run().setup.limits),
      measuredMs_(analysis.statistics().durationMs) {
    double firstStart = measuredMs_;
    double lastEnd = 0;
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        Job& job = jobs_.emplace_back(Job{.dependsOn = analysis.dependencies(evaluation),
                                          .expectedMs = 0,
                                          .dataflow = nameIn(analysis.run(), analysis.at(evaluation).query).dataflow});
        for (const Stage& stage : loads_.emplace_back(loadOf(analysis, evaluation)).stages) {
            job.expectedMs += stage.ms;
        }
        if (const Moment start = analysis.at(evaluation).startMs) {
            firstStart = std::min(firstStart, *start);
            lastEnd = std::max(lastEnd, analysis.endMs(evaluation));
        }
    }
    overheadMs_ = measuredMs_ - std::max(0.0, lastEnd - firstStart);
    const double ownMs = replayedMs(limit_);
    scale_ = ownMs > 0 ? measuredMs_ / ownMs : 1;
}

WhatIf::Load WhatIf::loadOf(const RunAnalysis& analysis, int evaluation) {
    using enum Stage::Kind;
    const EvaluationRecord& record = analysis.at(evaluation);
    const std::vector<TimeSlice> slices = slicesOf(analysis, evaluation);
    const auto engineMsOf = [&](const TimeSlice& slice) {
        return record.engine == EngineUsed::FastCopy ? slice.spent.total() - slice.idleMs : slice.engineMs;
    };
    double activeMs = 0;
    double engineMs = 0;
    for (const TimeSlice& slice : slices) {
        activeMs += slice.spent.total() - slice.idleMs;
        engineMs += engineMsOf(slice);
    }
    // The cores that each kind of its work got. Any beyond the first were the engine's.
    const double cpuMs = record.details.cpuMs;
    const double averageGot = activeMs > 0 ? cpuMs / activeMs : 0;
    const double rowWiseGot = engineMs > 0 ? std::min(1.0, averageGot) : averageGot;
    const double engineGot = engineMs > 0 ? (cpuMs - (rowWiseGot * (activeMs - engineMs))) / engineMs : 0;

    Load load;
    const auto addWait = [&](Stage::Kind kind, double ms) {
        if (ms > 0) {
            load.stages.push_back({kind, ms, ms});
        }
    };
    for (const TimeSlice& slice : slices) {
        const double busy = analysis.cpuMsBetween(slice.startMs, slice.endMs).value_or(0) /
                            std::max(slice.endMs - slice.startMs, 0.001);
        // What it got is what it wanted, unless others kept the machine full. Then it wanted what its kind of work
        // does.
        const auto addWork = [&](Stage::Kind kind, double ms, double got, double usual) {
            const double fullness = std::clamp(((busy / cores_) - 0.7) / 0.2, 0.0, 1.0);
            const double rivalry = std::clamp(2 * (busy - got), 0.0, 1.0);
            const double cores = std::min<double>(cores_, std::lerp(got, std::max(got, usual), fullness * rivalry));
            if (ms > 0) {
                load.stages.push_back(
                    {kind, ms, cores > 0 ? ms * got / cores : ms, cores, kind == Engine && record.details.heavy});
            }
        };
        const double delayMs = std::min(slice.idleMs, slice.spent[Work::Delay]);
        addWork(RowWise, slice.spent.total() - slice.idleMs - engineMsOf(slice), rowWiseGot, 1);
        addWork(Engine, engineMsOf(slice), engineGot, record.details.heavy ? std::max(1.0, engineShare * cores_) : 1);
        addWait(Source, slice.idleMs - delayMs);
        addWait(Delay, delayMs);
    }
    connect(load, record.details.profile);
    addWait(Retry, analysis.waitedMs(evaluation, WaitCause::Retry));
    return load;
}

/// A web server's connection is taken for each request, and a database's from the first wait to the last.
void WhatIf::connect(Load& load, const Profile& profile) {
    const auto source = std::ranges::max_element(profile.sources, {}, &SourceRecord::waitMs);
    if (source == profile.sources.end() || source->connectionLimit <= 0) {
        return;
    }
    if (!sources_.contains(source->name)) {
        sources_ << source->name;
        connectionLimits_.push_back(source->connectionLimit);
    }
    load.source = int(sources_.indexOf(source->name));
    std::optional<size_t> last;
    for (size_t i = 0; i < load.stages.size(); ++i) {
        if (load.stages[i].kind == Stage::Kind::Source) {
            for (size_t held = last && !source->name.startsWith("http") ? *last : i; held <= i; ++held) {
                load.stages[held].takesConnection = true;
            }
            last = i;
        }
    }
}

double WhatIf::replayedMs(std::optional<int> limit) const {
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

/// The part of a load, or the rest. The work that a step can spare is row-wise first.
WhatIf::Load WhatIf::portionOf(Load load, const Part& part, bool rest) {
    using enum Stage::Kind;
    const double rowWiseMs = std::min(part.workMs, load.recordedMs(RowWise));
    std::map<Stage::Kind, double> shares{{Delay, part.delayMs},
                                         {Retry, part.retryMs},
                                         {Source, part.sourceMs},
                                         {RowWise, rowWiseMs},
                                         {Engine, part.workMs - rowWiseMs}};
    for (auto& [kind, share] : shares) {
        share = std::clamp(share / std::max(load.recordedMs(kind), 0.001), 0.0, 1.0);
    }
    for (Stage& stage : load.stages) {
        const double share = rest ? 1 - shares[stage.kind] : shares[stage.kind];
        stage.ms *= share;
        stage.recordedMs *= share;
    }
    return load;
}

void WhatIf::spare(int evaluation, const Part& part) {
    loads_[evaluation] = portionOf(loads_[evaluation], part, true);
}

void WhatIf::spread(int evaluation, double workMs) {
    const double cores = std::max(1.0, engineShare * std::min(cores_, limit_.value_or(cores_)));
    double cpuMs = 0;
    for (const Stage& stage : portionOf(loads_[evaluation], {workMs}, false).stages) {
        cpuMs += stage.ms * stage.cores;
    }
    spare(evaluation, {workMs});
    loads_[evaluation].stages.push_back({Stage::Kind::RowWise, workMs, cpuMs / cores, cores});
}

void WhatIf::shareOnce(const std::vector<std::pair<int, Part>>& parts, double extraMs) {
    const auto& [slowest, itsPart] =
        *std::ranges::max_element(parts, {}, [](const auto& each) { return each.second.totalMs(); });
    Load shared = portionOf(loads_[slowest], itsPart, false);
    shared.stages.push_back({Stage::Kind::Engine, extraMs, extraMs, 1});
    for (const auto& [evaluation, part] : parts) {
        spare(evaluation, part);
        jobs_[evaluation].dependsOn.push_back(int(jobs_.size()));
    }
    loads_.push_back(std::move(shared));
    jobs_.push_back({.expectedMs = itsPart.totalMs()});
}

void WhatIf::setConnectionLimit(const QString& source, int limit) {
    if (sources_.contains(source)) {
        connectionLimits_[sources_.indexOf(source)] = limit;
    }
}

Estimate knee(const std::vector<Estimate>& curve) {
    const double best = std::ranges::min(curve, {}, &Estimate::durationMs).durationMs;
    return *std::ranges::find_if(curve, [&](const Estimate& each) { return each.durationMs <= 1.03 * best; });
}

double estimateAt(const std::vector<Estimate>& curve, int limit) {
    const auto after = std::ranges::lower_bound(curve, limit, {}, &Estimate::limit);
    if (after == curve.end() || after == curve.begin()) {
        return (after == curve.end() ? curve.back() : *after).durationMs;
    }
    const Estimate& before = *std::prev(after);
    return std::lerp(before.durationMs, after->durationMs,
                     double(limit - before.limit) / (after->limit - before.limit));
}

std::vector<Estimate> corrected(std::vector<Estimate> curve, const std::vector<Estimate>& measured) {
    if (curve.empty() || measured.empty()) {
        return curve;
    }
    std::vector<Estimate> factors;
    for (const auto& [limit, durationMs] : measured) {
        const double estimateMs = estimateAt(curve, limit);
        if (std::ranges::count(factors, limit, &Estimate::limit) == 0 && estimateMs > 0) {
            factors.push_back({limit, durationMs / estimateMs});
        }
        if (const auto after = std::ranges::lower_bound(curve, limit, {}, &Estimate::limit);
            after != curve.end() && after->limit != limit) {
            curve.insert(after, {limit, estimateMs});
        }
    }
    std::ranges::sort(factors, {}, &Estimate::limit);
    for (Estimate& each : curve) {
        each.durationMs *= factors.empty() ? 1 : estimateAt(factors, each.limit);
    }
    return curve;
}

} // namespace millrace
