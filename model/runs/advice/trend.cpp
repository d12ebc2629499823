#include "model/runs/advice/trend.h"

#include "model/wording.h"

#include <algorithm>

namespace millrace {
namespace {

/// What one query did in one run.
struct Outcome {
    TrendPoint point;
    std::vector<StepRecord> steps;
    double writingMs = 0;
    bool timesSteps = true; ///< A cluster does not.
};

QHash<QString, Outcome> outcomesIn(const RunRecord& run) {
    QHash<QString, std::vector<const EvaluationRecord*>> byQuery;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        byQuery[evaluation.query].push_back(&evaluation);
    }
    QHash<QString, Outcome> outcomes;
    for (const auto [query, evaluations] : byQuery.asKeyValueRange()) {
        if (std::ranges::count(evaluations, Status::Succeeded, &EvaluationRecord::status) < std::ssize(evaluations)) {
            continue;
        }
        Outcome& outcome = outcomes[query] = {{run.id}};
        const double startMs = evaluations.front()->startMs.value_or(0);
        for (const EvaluationRecord* evaluation : evaluations) {
            const Spent spent = evaluation->details.profile.spent();
            outcome.point.durationMs = std::max(outcome.point.durationMs, evaluation->endMs.value_or(0) - startMs);
            outcome.point.rows += evaluation->rowsWritten;
            outcome.writingMs += spent[Work::Write] + spent[Work::Commit];
            outcome.timesSteps = outcome.timesSteps && evaluation->engine != EngineUsed::Cluster;
            addSteps(outcome.steps, evaluation->details.profile.steps);
        }
        for (const Wait& wait : evaluations.front()->waits) {
            const bool isQueueing = wait.cause == WaitCause::Engine || wait.cause == WaitCause::Source;
            outcome.point.durationMs -=
                isQueueing && evaluations.size() == 1 ? wait.endMs.value_or(wait.startMs) - wait.startMs : 0;
        }
    }
    return outcomes;
}

/// One figure of a query in the earlier runs.
class Usual {
public:
    template <typename Figure>
    Usual(const std::vector<Outcome>& earlier, Figure figure) {
        for (const Outcome& outcome : earlier) {
            if (const std::optional<double> value = figure(outcome)) {
                values_.push_back(*value);
            }
        }
        std::ranges::sort(values_);
    }

    double median() const { return values_.empty() ? 0 : values_[values_.size() / 2]; }
    double least() const { return values_.front(); }
    double most() const { return values_.back(); }

private:
    std::vector<double> values_;
};

template <typename Figure>
double usualOf(const StepRecord& step, const std::vector<Outcome>& earlier, Figure figure) {
    const auto ofStep = [&](const Outcome& outcome) -> std::optional<double> {
        const StepRecord* same = findStep(outcome.steps, step.query, step.name);
        return same != nullptr ? figure(*same) : std::nullopt;
    };
    return Usual(earlier, ofStep).median();
}

void nameStep(Advice& advice, const StepRecord& step) {
    advice.query = step.query;
    advice.step = step.name;
    advice.fixes.push_back({Fix::Action::OpenStep, "Open the step", step.query, step.name});
}

std::optional<Advice> onSlower(const QString& query, const Outcome& now, const std::vector<Outcome>& earlier) {
    constexpr double noticeableMs = 500;
    const Usual usual(earlier, [](const Outcome& each) { return each.point.durationMs; });
    const double ms = now.point.durationMs;
    if (ms < 1.5 * usual.median() || ms < 1.2 * usual.most() || ms < usual.median() + noticeableMs) {
        return std::nullopt;
    }
    Advice advice{.kind = "slower",
                  .title = '"' + query + "\" was unusually slow",
                  .evidence =
                      QString("It took %1, and usually takes %2.").arg(durationText(ms), durationText(usual.median())),
                  .query = query};
    const auto usualMs = [&](const StepRecord& step) {
        return usualOf(step, earlier, [](const StepRecord& each) { return std::optional(each.durationMs()); });
    };
    const auto growth = [&](const StepRecord& step) { return step.durationMs() - usualMs(step); };
    const auto moved = std::ranges::max_element(now.steps, {}, growth);
    const double usualWritingMs = Usual(earlier, [](const Outcome& each) { return each.writingMs; }).median();
    // A run of the first release has no steps to compare with.
    if (moved == now.steps.end() || earlier.front().steps.empty() || !now.timesSteps ||
        !std::ranges::all_of(earlier, &Outcome::timesSteps)) {
        return advice;
    }
    if (now.writingMs - usualWritingMs > growth(*moved)) {
        advice.evidence +=
            QString(" Writing went from %1 to %2.").arg(durationText(usualWritingMs), durationText(now.writingMs));
    } else {
        advice.evidence += QString(" The step \"%1\" went from %2 to %3.")
                               .arg(moved->name, durationText(usualMs(*moved)), durationText(moved->durationMs()));
        nameStep(advice, *moved);
    }
    return advice;
}

std::optional<Advice> onFewerRows(const QString& query, const Outcome& now, const std::vector<Outcome>& earlier) {
    const Usual usual(earlier, [](const Outcome& each) { return double(each.point.rows); });
    const auto rows = double(now.point.rows);
    if (rows >= 0.7 * usual.median() || rows >= 0.8 * usual.least()) {
        return std::nullopt;
    }
    Advice advice{.kind = "fewer-rows",
                  .title = '"' + query + "\" gave unusually few rows",
                  .evidence = QString("It gave %1, and usually gives %2.")
                                  .arg(countText(now.point.rows, "row", "rows"), countText(qint64(usual.median()))),
                  .query = query};
    // The first step that lost about as much as the result did.
    const double threshold = (1 + (rows / usual.median())) / 2;
    for (const StepRecord& step : now.steps) {
        const double usualRows =
            usualOf(step, earlier, [](const StepRecord& each) { return std::optional<double>(each.rows); });
        if (step.rows && double(*step.rows) < threshold * usualRows) {
            advice.evidence += QString(" They first fall short at the step \"%1\", with %2 in place of %3.")
                                   .arg(step.name, countText(*step.rows), countText(qint64(usualRows)));
            nameStep(advice, step);
            break;
        }
    }
    return advice;
}

} // namespace

std::vector<qint64> comparableRuns(const RunRecord& run, const std::vector<RunRecord>& summaries) {
    constexpr size_t most = 12;
    std::vector<qint64> ids;
    for (const RunRecord& other : summaries) {
        const RunRequest& asked = other.request;
        if (other.id < run.id && other.dataflow == run.dataflow && other.status != Status::Running && !asked.scratch &&
            asked.parameters == run.request.parameters && asked.fold == run.request.fold &&
            asked.partitions == run.request.partitions && ids.size() < most) {
            ids.push_back(other.id);
        }
    }
    return ids;
}

std::vector<TrendPoint> trendOf(const QString& query, const std::vector<RunPtr>& runs) {
    std::vector<TrendPoint> points;
    for (const RunPtr& run : runs) {
        RunRecord own{.id = run->id};
        std::ranges::copy_if(run->evaluations, std::back_inserter(own.evaluations),
                             [&](const EvaluationRecord& each) { return each.query == query; });
        for (const Outcome& outcome : outcomesIn(own)) {
            points.push_back(outcome.point);
        }
    }
    return points;
}

std::vector<Advice> unusualIn(const RunAnalysis& analysis, const std::vector<RunPtr>& earlier) {
    constexpr size_t fewestRuns = 3;
    constexpr size_t mostFindings = 5;
    QHash<QString, std::vector<Outcome>> past;
    for (const RunPtr& run : earlier) {
        const QHash<QString, Outcome> outcomes = outcomesIn(*run);
        for (const auto [query, outcome] : outcomes.asKeyValueRange()) {
            past[query].push_back(outcome);
        }
    }
    std::vector<Advice> advice;
    const QHash<QString, Outcome> now = past.isEmpty() ? QHash<QString, Outcome>() : outcomesIn(analysis.run());
    for (const auto consider : {onFewerRows, onSlower}) {
        for (const QString& query : analysis.queries()) {
            const bool isKnown =
                now.contains(query) && past[query].size() >= fewestRuns && advice.size() < mostFindings;
            if (std::optional<Advice> found = isKnown ? consider(query, now[query], past[query]) : std::nullopt) {
                advice.push_back(std::move(*found));
            }
        }
    }
    return advice;
}

} // namespace millrace
