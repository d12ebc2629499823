#include "runtime/load/history/limit_findings.h"

#include "model/schedule/scheduler.h"
#include "runtime/load/history/history.h"

namespace millrace {

LimitFindings limitFindings(const QString& workspace, const QString& dataflow) {
    constexpr int mostRuns = 30;
    History history(workspace);
    LimitFindings findings{.trials = history.trials(dataflow)};
    RunPtr replayed;
    int looked = 0;
    for (const RunRecord& summary : history.summaries(dataflow)) {
        const bool whole = summary.status == Status::Succeeded && summary.request.queries.isEmpty() &&
                           !summary.request.scratch && !summary.request.changed;
        const RunPtr run = whole && ++looked <= mostRuns ? history.run(summary.id) : nullptr;
        if (!run || !WhatIf::canReplay(*run)) {
            continue;
        }
        replayed = replayed ? replayed : run;
        if (run->setup == replayed->setup && run->request.asksTheSameAs(replayed->request)) {
            findings.runs.push_back({run->concurrencyLimit.value_or(maxConcurrencyLimit), run->durationMs.value_or(0)});
        }
    }
    if (replayed) {
        findings.run = replayed->id;
        // Measure was asked for, so where it disagrees with a refresh, it is believed.
        std::vector<Estimate> measured;
        for (const Trial& trial : findings.trials) {
            measured.push_back({trial.limit, trial.durationMs});
        }
        std::ranges::copy_if(findings.runs, std::back_inserter(measured), [&](const Estimate& run) {
            return findings.trials.empty() ||
                   run.limit < std::min<int>(std::ssize(replayed->evaluations), findings.trials.back().limit);
        });
        findings.curve = corrected(WhatIf(RunAnalysis(replayed)).curve(), measured);
        findings.evaluations = int(replayed->evaluations.size());
    }
    return findings;
}

} // namespace millrace
