#include "runtime/load/refresh/measure.h"

#include "model/dataflow/dataflow.h"
#include "model/schedule/scheduler.h"
#include "runtime/load/history/history.h"
#include "runtime/load/refresh/refresh.h"

namespace millrace {
namespace {

QString whyFailed(const RunRecord& run) {
    const auto failed = std::ranges::find(run.evaluations, Status::Failed, &EvaluationRecord::status);
    return run.error.value_or(failed == run.evaluations.end() ? QString() : failed->error.value_or(QString()));
}

} // namespace

std::vector<int> limitsToMeasure(const Dataflow& dataflow) {
    // A query may turn into many partitions, which only a run shows.
    History history(dataflow.workspace());
    const std::vector<RunRecord> runs = history.summaries(dataflow.name());
    const RunPtr last = runs.empty() ? nullptr : history.run(runs.front().id);
    const size_t evaluations = std::max(planJobs(dataflow).size(), last ? last->evaluations.size() : 0);
    std::vector<int> limits{1};
    while (std::cmp_less(limits.back(), evaluations) && limits.back() < maxConcurrencyLimit) {
        limits.push_back(std::min(2 * limits.back(), maxConcurrencyLimit));
    }
    return limits;
}

std::vector<Trial> measure(const Dataflow& dataflow, std::vector<int> limits, const std::function<void(int)>& onStart,
                           const std::stop_token& stop) {
    // The highest first: it is mostly the quickest, and a cold file cache then never flatters concurrency.
    std::ranges::sort(limits, std::greater());
    limits.erase(std::ranges::unique(limits).begin(), limits.end());
    History history(dataflow.workspace());
    std::vector<Trial> trials;
    for (const int limit : limits) {
        onStart(limit);
        const RunRecord run =
            refresh(dataflow.folder(), {.concurrency = limit, .history = false, .scratch = true}, stop);
        if (stop.stop_requested()) {
            throw Cancelled();
        }
        if (run.status != Status::Succeeded) {
            throw Failure(QString("The refresh at limit %1 failed. ").arg(limit) + whyFailed(run));
        }
        trials.insert(trials.begin(), {limit, run.durationMs.value_or(0), run.cpuMs.value_or(0)});
        history.setTrials(dataflow.name(), trials);
    }
    return trials;
}

} // namespace millrace
