#include "model/runs/comparison.h"

#include "model/runs/setup.h"
#include "model/wording.h"

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

using Settings = QMap<QString, QString>;

void compareSettings(const QString& query, const Settings& before, const Settings& after, Comparison& into) {
    Settings all = before;
    all.insert(after);
    for (const QString& name : all.keys()) {
        const QString was = before.value(name, defaultOf(name));
        const QString is = after.value(name, defaultOf(name));
        if (was != is) {
            into.settings.push_back({query, name, was, is});
        }
    }
}

void compareSteps(const RunRecord& before, const RunRecord& after, Comparison& into) {
    const std::vector<StepRecord> was = stepTotals(before);
    const std::vector<StepRecord> is = stepTotals(after);
    if (was.empty() || is.empty()) {
        return;
    }
    std::map<std::pair<QString, QString>, Comparison::Step> steps;
    for (const auto& [records, side] : {std::pair(&was, &Comparison::Step::before), {&is, &Comparison::Step::after}}) {
        for (const StepRecord& step : *records) {
            steps.try_emplace({step.query, step.name}, Comparison::Step{step.query, step.name}).first->second.*side =
                step;
        }
    }
    for (const auto& [key, step] : steps) {
        if (std::abs(step.changeMs()) >= 1 || !step.before || !step.after || step.before->rows != step.after->rows) {
            into.steps.push_back(step);
        }
    }
    std::ranges::stable_sort(into.steps, std::greater(),
                             [](const Comparison::Step& step) { return std::abs(step.changeMs()); });
}

QStringList linesOf(const QString& text) {
    return text.isEmpty() ? QStringList() : QString(text).remove('\r').split('\n');
}

/// By the longest run of lines that the two have in common, in order.
QStringList changedLines(QStringList before, QStringList after) {
    while (!before.isEmpty() && !after.isEmpty() && before.front() == after.front()) {
        before.pop_front();
        after.pop_front();
    }
    while (!before.isEmpty() && !after.isEmpty() && before.back() == after.back()) {
        before.pop_back();
        after.pop_back();
    }
    // Past this size the middle simply counts as replaced.
    constexpr qsizetype mostPairs = 4'000'000;
    const bool aligns = before.size() * after.size() <= mostPairs;
    std::vector common(aligns ? before.size() + 1 : 0, std::vector<int>(after.size() + 1));
    for (qsizetype i = before.size(); aligns && i-- > 0;) {
        for (qsizetype j = after.size(); j-- > 0;) {
            common[i][j] =
                before[i] == after[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
        }
    }
    QStringList lines;
    for (qsizetype i = 0, j = 0; i < before.size() || j < after.size();) {
        const bool both = aligns && i < before.size() && j < after.size();
        if (both && before[i] == after[j]) {
            ++i;
            ++j;
        } else if (both ? common[i + 1][j] >= common[i][j + 1] : i < before.size()) {
            lines << "- " + before[i++];
        } else {
            lines << "+ " + after[j++];
        }
    }
    return lines;
}

void compareSetups(const RunSetup& before, const RunSetup& after, Comparison& into) {
    if (before.queries.isEmpty() || after.queries.isEmpty()) {
        return;
    }
    QStringList names = after.queries.keys() + before.queries.keys();
    names.removeDuplicates();
    for (const QString& name : names) {
        const RunSetup::Query was = before.queries.value(name);
        const RunSetup::Query is = after.queries.value(name);
        if (before.queries.contains(name) && after.queries.contains(name)) {
            compareSettings(name, was.settings, is.settings, into);
        }
        if (const QStringList lines = changedLines(linesOf(was.m), linesOf(is.m)); !lines.isEmpty()) {
            into.edits.push_back({name, lines});
        }
    }
}

} // namespace

QueryOutcome outcomeOf(const RunAnalysis& analysis, const QString& query) {
    // The status of a query is the most telling of its partitions'.
    using enum Status;
    constexpr std::array precedence{Unchanged, Succeeded, Waiting, Running, Skipped, Cancelled, Interrupted, Failed};
    const auto rank = [&](Status status) { return std::ranges::find(precedence, status); };
    QueryOutcome outcome{.status = Unchanged};
    double startMs = analysis.statistics().durationMs;
    double endMs = 0;
    for (const int evaluation : analysis.evaluationsOf(query)) {
        const EvaluationRecord& record = analysis.at(evaluation);
        outcome.status = std::ranges::max(outcome.status, record.status, {}, rank);
        outcome.cpuMs += record.details.cpuMs;
        outcome.rows += record.rowsWritten;
        if (record.startMs) {
            startMs = std::min(startMs, *record.startMs);
            endMs = std::max(endMs, analysis.endMs(evaluation));
            outcome.durationMs = endMs - startMs;
        }
    }
    return outcome;
}

double Comparison::Query::changeMs() const {
    return after.value_or(QueryOutcome()).durationMs.value_or(0) -
           before.value_or(QueryOutcome()).durationMs.value_or(0);
}

double Comparison::Step::changeMs() const {
    return after.value_or(StepRecord()).durationMs() - before.value_or(StepRecord()).durationMs();
}

Comparison compare(const RunAnalysis& before, const RunAnalysis& after) {
    Comparison comparison;
    QStringList names = after.queries() + before.queries();
    names.removeDuplicates();
    for (const QString& name : names) {
        const auto in = [&](const RunAnalysis& analysis) {
            return analysis.evaluationsOf(name).empty() ? std::nullopt : std::optional(outcomeOf(analysis, name));
        };
        comparison.queries.push_back({name, in(before), in(after)});
    }
    std::ranges::stable_sort(comparison.queries, std::greater(),
                             [](const Comparison::Query& query) { return std::abs(query.changeMs()); });
    // A run that could not start has recorded hardly any settings.
    const bool areKnown = !before.run().setup.settings.isEmpty() && !after.run().setup.settings.isEmpty();
    Settings was = settingsOf(before.run());
    Settings is = settingsOf(after.run());
    was.removeIf([&](const Settings::iterator& each) { return !areKnown && !is.contains(each.key()); });
    is.removeIf([&](const Settings::iterator& each) { return !areKnown && !was.contains(each.key()); });
    compareSettings({}, was, is, comparison);
    compareSteps(before.run(), after.run(), comparison);
    compareSetups(before.run().setup, after.run().setup, comparison);
    return comparison;
}

QString changeText(double beforeMs, double afterMs) {
    const double change = std::abs(afterMs - beforeMs);
    if (change < 0.5) {
        return "no change";
    }
    const QString sign = afterMs > beforeMs ? "+" : "−";
    return sign + durationText(change) + (beforeMs >= 0.5 ? " (" + sign + percentText(change / beforeMs) + ')' : "");
}

} // namespace millrace
