#include "model/runs/advice.h"

#include "model/runs/what_if.h"
#include "model/wording.h"

#include <QSet>

#include <algorithm>

namespace millrace {

bool matters(double ms, const RunAnalysis& analysis) {
    return ms >= std::max(100.0, 0.1 * analysis.statistics().durationMs);
}

Fix settingLimit(int limit) {
    return {.action = Fix::Action::SetLimit, .label = QString("Set the limit to %1").arg(limit), .limit = limit};
}

namespace {

std::optional<Advice> onTheLimit(const RunAnalysis& analysis) {
    const RunRecord& run = analysis.run();
    const RunStatistics& statistics = analysis.statistics();
    const WhatIf whatIf(analysis);
    const Estimate enough = knee(whatIf.curve());
    const double savedMs = whatIf.durationMs(run.concurrencyLimit) - enough.durationMs;
    if (run.concurrencyLimit && enough.limit > *run.concurrencyLimit && matters(savedMs, analysis)) {
        return Advice{"limit",
                      "The limit is the bottleneck",
                      QString("At a limit of %1, evaluations waited %2 in all for a slot. A limit of %3 would save an "
                              "estimated %4 of %5, and a higher one little more.")
                          .arg(countText(*run.concurrencyLimit), durationText(statistics.slotWaitMs),
                               countText(enough.limit), durationText(savedMs), durationText(statistics.durationMs)),
                      {settingLimit(enough.limit)}};
    }
    const double busy = run.cpuMs.value_or(0) / statistics.durationMs;
    if (busy < 0.8 * run.cores || !matters(statistics.durationMs / 5, analysis)) {
        return std::nullopt;
    }
    Advice advice{
        "cores", "The cores are the bottleneck",
        QString("The run kept %1 of %2 busy on average, so a higher limit would not help. Only less work or "
                "more cores would.")
            .arg(QString::number(std::min<double>(busy, run.cores), 'f', 1), countText(run.cores, "core", "cores"))};
    if (2 * enough.limit <= statistics.peakRunning) {
        advice.evidence += QString(" A limit of %1 is estimated to take as long as the %2 that ran at once.")
                               .arg(enough.limit)
                               .arg(statistics.peakRunning);
        advice.fixes.push_back(settingLimit(enough.limit));
    }
    return advice;
}

void adviseOnStaging(const RunAnalysis& analysis, std::vector<Advice>& advice) {
    const QMap<QString, RunSetup::Query>& queries = analysis.run().setup.queries;
    QMap<QString, QStringList> readers;
    QHash<QString, double> busyMs;
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        const EvaluationRecord& record = analysis.at(evaluation);
        busyMs[record.query] +=
            analysis.durationMs(evaluation).value_or(0) - analysis.waitedMs(evaluation, WaitCause::Engine);
        for (const QString& query : record.details.alsoEvaluated + QStringList(record.query)) {
            if (record.startMs && !queries.value(query).staged && !readers[query].contains(record.query)) {
                readers[query] << record.query;
            }
        }
    }
    // Of a chain of unstaged queries with the same readers, staging the last spares the others too.
    QSet<QString> spared;
    for (const auto [query, names] : readers.asKeyValueRange()) {
        for (const QString& input : queries.value(query).references) {
            if (readers.value(input) == names) {
                spared << input;
            }
        }
    }
    for (const auto [query, names] : readers.asKeyValueRange()) {
        double totalMs = 0;
        double leastMs = analysis.statistics().durationMs;
        for (const QString& reader : names) {
            totalMs += busyMs[reader];
            leastMs = std::min(leastMs, busyMs[reader]);
        }
        // It cannot have cost more each time than its quickest reader took.
        if (!spared.contains(query) && matters(leastMs * double(names.size() - 1), analysis)) {
            advice.push_back(
                {"staging",
                 QString("\"%1\" was evaluated %2 times").arg(query, countText(names.size())),
                 QString("It is not staged, so %1 each evaluated it again, and took %2 together. Staged, it "
                         "is evaluated once and they read the copy.")
                     .arg(listText(names), durationText(totalMs)),
                 {{Fix::Action::EnableStaging, "Enable staging", query}}});
        }
    }
}

void adviseOnBlockingSteps(const RunAnalysis& analysis, std::vector<Advice>& advice) {
    struct Held {
        BlockingStep blockingStep;
        double ms = 0;
        qint64 bytes = 0;
    };
    std::vector<Held> found;
    for (const int evaluation : analysis.criticalPath()) {
        const EvaluationDetails& details = analysis.at(evaluation).details;
        if (details.blockingStep) {
            const auto known = std::ranges::find(found, *details.blockingStep, &Held::blockingStep);
            Held& held = known == found.end() ? found.emplace_back(*details.blockingStep) : *known;
            held.ms += analysis.durationMs(evaluation).value_or(0) - analysis.waitedMs(evaluation, WaitCause::Engine);
            held.bytes = std::max(held.bytes, details.sourceBytes);
        }
    }
    for (const auto& [blockingStep, ms, bytes] : found) {
        if (!matters(ms, analysis)) {
            continue;
        }
        const bool folding = blockingStep.path == BlockingStep::Path::Folding;
        Advice& added = advice.emplace_back(
            folding ? "folding" : "fast-copy",
            QString("The step \"%1\" of \"%2\" blocks %3")
                .arg(blockingStep.step, blockingStep.query, folding ? "folding" : "Fast Copy"),
            QString("%1 Evaluating it over %2 of files took %3 of the critical path, %4 of the run. %5")
                .arg(blockingStep.reason, sizeText(bytes), durationText(ms),
                     percentText(ms / analysis.statistics().durationMs),
                     folding ? "A step that does not fold runs row by row, on one core."
                             : "The steps before it could be copied once, which pays if other queries read them too."));
        added.fixes.push_back({Fix::Action::OpenStep, "Open the step", blockingStep.query, blockingStep.step});
        if (!folding) {
            added.fixes.push_back({Fix::Action::SplitQuery, "Split before it", blockingStep.query, blockingStep.step});
        }
    }
}

} // namespace

std::vector<Advice> adviceFor(const RunAnalysis& analysis) {
    std::vector<Advice> advice;
    if (const QStringList warnings = warningsOf(analysis.run()); !warnings.isEmpty()) {
        advice.push_back({"warning", "Check these warnings against your data", warnings.join('\n')});
    }
    if (!WhatIf::canReplay(analysis.run())) {
        return advice;
    }
    if (std::optional<Advice> first = onTheLimit(analysis)) {
        advice.push_back(std::move(*first));
    }
    adviseOnStaging(analysis, advice);
    adviseOnBlockingSteps(analysis, advice);
    adviseOnPartitions(analysis, advice);
    return advice;
}

} // namespace millrace
