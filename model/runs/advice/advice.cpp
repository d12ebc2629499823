#include "model/runs/advice/advice.h"

#include "model/runs/advice/trend.h"
#include "model/runs/advice/what_if.h"
#include "model/wording.h"

#include <QSet>

#include <algorithm>

namespace millrace {

bool matters(double ms, const RunAnalysis& analysis) {
    return ms >= std::max(100.0, 0.1 * analysis.statistics().durationMs);
}

QString gainText(double gainMs, const RunAnalysis& analysis) {
    return "about " + durationText(gainMs) + " of " + durationText(analysis.statistics().durationMs);
}

Fix settingLimit(int limit) {
    return {.action = Fix::Action::SetLimit, .label = QString("Set the limit to %1").arg(limit), .number = limit};
}

namespace {

void adviseOnLimit(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice) {
    const std::optional<int> limit = analysis.run().concurrencyLimit;
    const Estimate enough = knee(whatIf.curve());
    const double gainMs = whatIf.durationMs(limit) - enough.durationMs;
    if (limit && enough.limit > *limit && matters(gainMs, analysis)) {
        advice.push_back({"limit",
                          "The limit is the bottleneck",
                          QString("At a limit of %1, evaluations waited %2 in all for a slot. A limit of %3 would save "
                                  "%4, and a higher one little more.")
                              .arg(countText(*limit), durationText(analysis.statistics().slotWaitMs),
                                   countText(enough.limit), gainText(gainMs, analysis)),
                          {settingLimit(enough.limit)},
                          gainMs});
    }
}

void explainBusyCores(const RunAnalysis& analysis, std::vector<Advice>& advice) {
    const RunRecord& run = analysis.run();
    const double durationMs = analysis.statistics().durationMs;
    const double own = std::min<double>(run.cpuMs.value_or(0) / durationMs, run.cores);
    const double others =
        run.samples.empty() ? 0 : std::min(run.samples.back().otherCpuMs / durationMs, run.cores - own);
    if (own + others < 0.8 * run.cores || !matters(durationMs / 5, analysis)) {
        return;
    }
    const auto amount = [](double cores) { return QString::number(cores, 'f', 1); };
    advice.push_back({"cores", "The cores are the bottleneck",
                      QString("The run kept %1 of %2 busy on average%3, so a higher limit would not help. Only less "
                              "work or more cores would.")
                          .arg(amount(own), countText(run.cores, "core", "cores"),
                               others >= 0.1 * run.cores ? ", and other programs " + amount(others) : QString())});
}

/// The query, and those that it makes its readers evaluate too.
QSet<QString> withUnstagedInputs(const QString& query, const RunSetup& setup) {
    QStringList all(query);
    for (qsizetype next = 0; next < all.size(); ++next) {
        for (const QString& input : setup.queries.value(all[next]).references) {
            if (!setup.queries.value(input).staged && !all.contains(input)) {
                all << input;
            }
        }
    }
    return {all.begin(), all.end()};
}

std::optional<Advice> onStaging(const RunAnalysis& analysis, const WhatIf& whatIf, const QString& query,
                                const std::vector<int>& evaluations) {
    // Writing the copy and reading it back, as measured on tables of a dozen columns.
    constexpr double copyMs = 20;
    constexpr double copyMsPerRow = 0.0004;
    const QSet<QString> evaluated = withUnstagedInputs(query, analysis.run().setup);
    WhatIf staged = whatIf;
    QStringList readers;
    double totalMs = 0;
    qint64 rows = 0;
    std::vector<std::pair<int, WhatIf::Part>> parts;
    for (const int evaluation : evaluations) {
        WhatIf::Part part;
        for (const StepRecord& step : analysis.at(evaluation).details.profile.steps) {
            part += evaluated.contains(step.query) ? WhatIf::Part::of(step) : WhatIf::Part();
            rows = step.query == query ? step.rows.value_or(rows) : rows;
        }
        totalMs += part.totalMs();
        parts.emplace_back(evaluation, part);
        readers << analysis.at(evaluation).query;
    }
    readers.removeDuplicates();
    if (readers.size() < 2 || !matters(totalMs, analysis)) {
        return std::nullopt;
    }
    staged.shareOnce(parts, copyMs + (copyMsPerRow * double(rows)));
    const double gainMs = whatIf.gainOf(staged);
    if (!matters(gainMs, analysis)) {
        return std::nullopt;
    }
    return Advice{
        "staging",
        QString("\"%1\" was evaluated %2 times").arg(query, countText(readers.size())),
        QString("It is not staged, so %1 each evaluated it again. Its own steps took %2 in all. Staged, it is "
                "evaluated once, which would save %3.")
            .arg(listText(readers), durationText(totalMs), gainText(gainMs, analysis)),
        {{Fix::Action::EnableStaging, "Enable staging", query}},
        gainMs,
        query};
}

void adviseOnStaging(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice) {
    const QMap<QString, RunSetup::Query>& queries = analysis.run().setup.queries;
    QMap<QString, std::vector<int>> readers;
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        for (const StepRecord& step : analysis.at(evaluation).details.profile.steps) {
            const auto setup = queries.find(step.query);
            if (setup != queries.end() && !setup->staged &&
                (readers[step.query].empty() || readers[step.query].back() != evaluation)) {
                readers[step.query].push_back(evaluation);
            }
        }
    }
    // Of a chain of unstaged queries with the same readers, staging the last spares the others too.
    QSet<QString> spared;
    for (const auto [query, evaluations] : readers.asKeyValueRange()) {
        for (const QString& input : queries[query].references) {
            if (readers.value(input) == evaluations) {
                spared << input;
            }
        }
    }
    for (const auto [query, evaluations] : readers.asKeyValueRange()) {
        if (auto found = spared.contains(query) ? std::nullopt : onStaging(analysis, whatIf, query, evaluations)) {
            advice.push_back(std::move(*found));
        }
    }
}

std::vector<Advice> gainsFor(const RunAnalysis& analysis) {
    const WhatIf whatIf(analysis);
    std::vector<Advice> advice;
    adviseOnLimit(analysis, whatIf, advice);
    adviseOnStaging(analysis, whatIf, advice);
    adviseOnSteps(analysis, whatIf, advice);
    adviseOnSources(analysis, whatIf, advice);
    // The gain of doing without a step or a wait is a bound, and a remedy that comes near it is the better advice.
    // So is staging the step's query, whatever a busy machine has made of its estimate.
    QHash<QString, double> stagingGains;
    for (const Advice& each : advice) {
        if (each.kind == "staging") {
            stagingGains.insert(each.query, each.gainMs);
        }
    }
    const auto rank = [&stagingGains](const Advice& each) {
        constexpr double shareOfBound = 0.5;
        return std::ranges::any_of(each.fixes, &Fix::edits)
                   ? each.gainMs
                   : std::min(each.gainMs * shareOfBound, stagingGains.value(each.query, each.gainMs));
    };
    std::ranges::stable_sort(advice, std::greater(), rank);
    if (advice.empty()) {
        explainBusyCores(analysis, advice);
        explainPartitions(analysis, advice);
    }
    return advice;
}

} // namespace

std::vector<Advice> adviceFor(const RunAnalysis& analysis, const std::vector<RunPtr>& earlier) {
    std::vector<Advice> advice;
    if (const QStringList warnings = warningsOf(analysis.run()); !warnings.isEmpty()) {
        advice.push_back({"warning", "Check these warnings against your data", warnings.join('\n')});
    }
    std::ranges::move(unusualIn(analysis, earlier), std::back_inserter(advice));
    if (WhatIf::canReplay(analysis.run())) {
        std::ranges::move(gainsFor(analysis), std::back_inserter(advice));
    }
    return advice;
}

} // namespace millrace
