#include "model/runs/advice/advice.h"
#include "model/runs/advice/what_if.h"
#include "model/wording.h"

#include <algorithm>

/// Advice on the servers that a run waited for.
namespace millrace {
namespace {

/// One source, over the whole run.
struct SourceUse {
    SourceRecord total;
    std::vector<std::pair<int, WhatIf::Part>> waits; ///< By evaluation.
    std::vector<std::pair<int, WhatIf::Part>> pauses;
    double pausedMs = 0;
    double queuedMs = 0;
    const StepRecord* slowestStep = nullptr;
};

std::map<QString, SourceUse> usesIn(const RunAnalysis& analysis) {
    std::map<QString, SourceUse> uses;
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        const EvaluationRecord& record = analysis.at(evaluation);
        for (const SourceRecord& source : record.details.profile.sources) {
            SourceUse& use = uses[source.name];
            use.total = added(use.total, source);
            use.waits.push_back({evaluation, {.sourceMs = source.waitMs}});
        }
        for (const Wait& wait : record.waits) {
            const double ms = wait.endMs.value_or(wait.startMs) - wait.startMs;
            if (wait.cause == WaitCause::Retry) {
                uses[wait.on].pauses.push_back({evaluation, {.retryMs = ms}});
                uses[wait.on].pausedMs += ms;
            } else if (wait.cause == WaitCause::Source) {
                uses[wait.on].queuedMs += ms;
            }
        }
        for (const StepRecord& step : record.details.profile.steps) {
            const StepRecord*& slowest = uses[step.source].slowestStep;
            slowest = slowest == nullptr || step.waitMs > slowest->waitMs ? &step : slowest;
        }
    }
    return uses;
}

double gainWithout(const WhatIf& whatIf, const std::vector<std::pair<int, WhatIf::Part>>& parts) {
    WhatIf changed = whatIf;
    for (const auto& [evaluation, part] : parts) {
        changed.spare(evaluation, part);
    }
    return whatIf.gainOf(changed);
}

Advice onConnections(const RunAnalysis& analysis, const WhatIf& whatIf, const SourceUse& use) {
    const QString& name = use.total.name;
    const int limit = use.total.connectionLimit;
    const int wanted = std::max(limit + 1, int(use.waits.size()));
    WhatIf changed = whatIf;
    changed.setConnectionLimit(name, wanted);
    const double gainMs = whatIf.gainOf(changed);
    return {
        "connections",
        "Queries queued for a connection to " + name,
        QString("At its limit of %1, they waited %2 in all. A limit of %3 would save %4, if the server can take it.")
            .arg(countText(limit), durationText(use.queuedMs), countText(wanted), gainText(gainMs, analysis)),
        {{.action = Fix::Action::SetConnectionLimit,
          .label = QString("Allow %1 connections").arg(wanted),
          .number = wanted,
          .subject = name}},
        gainMs};
}

Advice onRetries(const RunAnalysis& analysis, const WhatIf& whatIf, const SourceUse& use) {
    const double gainMs = gainWithout(whatIf, use.pauses);
    return {"retries",
            "Requests to " + use.total.name + " had to be sent again",
            QString("It failed or refused %1 of %2, and the pauses before the retries took %3. Without them, the run "
                    "would be shorter by %4. If the server limits its rate, ask it for less at once.")
                .arg(countText(use.total.retries), countText(use.total.requests, "request", "requests"),
                     durationText(use.pausedMs), gainText(gainMs, analysis)),
            {},
            gainMs};
}

Advice onSlowness(const RunAnalysis& analysis, const WhatIf& whatIf, const SourceUse& use) {
    const double gainMs = gainWithout(whatIf, use.waits);
    const bool isWeb = use.total.name.startsWith("http") || use.total.name.startsWith("azure");
    const QString asked = isWeb ? countText(use.total.requests, "request", "requests")
                                : countText(use.total.requests, "statement", "statements");
    return {"source",
            use.total.name + " is slow to answer",
            QString("Queries waited %1 for %2, which gave %3. If it answered at once, that would save %4. Ask it for "
                    "less, or make it faster at its own end.")
                .arg(durationText(use.total.waitMs), asked, sizeText(use.total.bytes), gainText(gainMs, analysis)),
            {},
            gainMs};
}

} // namespace

void adviseOnSources(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice) {
    for (const auto& [name, use] : usesIn(analysis)) {
        const auto consider = [&, &source = name, &used = use](double ms, auto write) {
            if (!matters(ms, analysis) || source.isEmpty()) {
                return;
            }
            Advice found = write(analysis, whatIf, used);
            found.source = source;
            if (const StepRecord* step = used.slowestStep; step != nullptr && found.fixes.empty()) {
                found.query = step->query;
                found.step = step->name;
                found.fixes.push_back({Fix::Action::OpenStep, "Open the step", step->query, step->name});
            }
            if (matters(found.gainMs, analysis)) {
                advice.push_back(std::move(found));
            }
        };
        consider(use.queuedMs, onConnections);
        const bool hasRemedy = std::ranges::count(advice, name, &Advice::source) > 0;
        consider(use.pausedMs, onRetries);
        consider(hasRemedy ? 0 : use.total.waitMs, onSlowness);
    }
}

} // namespace millrace
