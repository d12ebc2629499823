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
        const bool whole = summary.status == Status::Succeeded && summary.request.queries.isEmpty();
        const RunPtr run = whole && ++looked <= mostRuns ? history.run(summary.id) : nullptr;
        if (!run || !WhatIf::canReplay(*run)) {
            continue;
        }
        replayed = replayed ? replayed : run;
        if (run->setup == replayed->setup && run->request == replayed->request) {
            findings.runs.push_back({run->concurrencyLimit.value_or(maxConcurrencyLimit), run->durationMs.value_or(0)});
        }
    }
    if (replayed) {
        findings.run = replayed->id;
        findings.curve = WhatIf(RunAnalysis(replayed)).curve();
        findings.evaluations = int(replayed->evaluations.size());
    }
    return findings;
}

} // namespace millrace
