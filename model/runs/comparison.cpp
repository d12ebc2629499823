#include "model/runs/comparison.h"

#include "model/runs/setup.h"
#include "model/wording.h"

#include <algorithm>
#include <cmath>

namespace millrace {
namespace {

using Settings = QMap<QString, QString>;

/// A setting that only one of the runs recorded is not known to differ.
void compareSettings(const QString& query, const Settings& before, const Settings& after, Comparison& into) {
    for (const auto [name, value] : after.asKeyValueRange()) {
        if (before.value(name, value) != value) {
            into.settings.push_back({query, name, before[name], value});
        }
    }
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
        compareSettings(name, was.settings, is.settings, into);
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
    compareSettings({}, settingsOf(before.run()), settingsOf(after.run()), comparison);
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
