#include "model/runs/advice/advice.h"
#include "model/runs/advice/what_if.h"
#include "model/wording.h"

#include <QSet>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

/// Advice on the steps that took a run's time. Each gain comes from replaying the run without the time that the remedy
/// would spare.
namespace millrace {
namespace {

using Part = WhatIf::Part;

/// One step, as each evaluation that ran it recorded it.
struct Occurrences {
    struct One {
        int evaluation;
        const StepRecord* step;
    };

    std::vector<One> all;
    StepRecord total; ///< With the sums of their times and counts.
};

class StepAdviser {
public:
    StepAdviser(const RunAnalysis& analysis, const WhatIf& whatIf) : analysis_(analysis), whatIf_(whatIf) {
        for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
            for (const StepRecord& step : analysis.at(evaluation).details.profile.steps) {
                Occurrences& found = steps_[{step.query, step.name}];
                found.total = found.all.empty() ? step : added(found.total, step);
                found.all.push_back({evaluation, &step});
            }
        }
    }

    /// A step gets one piece of advice, the first here that applies to it.
    void advise(std::vector<Advice>& advice) {
        constexpr size_t mostOfOneKind = 5;
        for (const auto consider : {&StepAdviser::onLookup, &StepAdviser::onRequests, &StepAdviser::onLateFilter,
                                    &StepAdviser::onMultiplying, &StepAdviser::onDelay, &StepAdviser::onRowWise}) {
            const size_t before = advice.size();
            for (const auto& [key, step] : steps_) {
                std::optional<Advice> found = covered_.contains(key) ? std::nullopt : (this->*consider)(step);
                if (found && matters(found->gainMs, analysis_) && advice.size() < before + mostOfOneKind) {
                    covered_ << key;
                    found->query = step.total.query;
                    found->step = step.total.name;
                    found->fixes.push_back({Fix::Action::OpenStep, "Open the step", found->query, found->step});
                    advice.push_back(std::move(*found));
                }
            }
        }
    }

private:
    using Key = std::pair<QString, QString>;

    static QString nameOf(const StepRecord& step) { return '"' + step.name + "\" of \"" + step.query + '"'; }

    const std::vector<StepRecord>& stepsOf(int evaluation) const {
        return analysis_.at(evaluation).details.profile.steps;
    }

    /// The gain if each occurrence were spared a part of its evaluation. 0 if that is too little to replay.
    template <typename Spared>
    double gainIf(const Occurrences& step, Spared spared) const {
        std::vector<std::pair<int, Part>> parts;
        double totalMs = 0;
        for (const Occurrences::One& each : step.all) {
            totalMs += parts.emplace_back(each.evaluation, spared(each)).second.totalMs();
        }
        if (!matters(totalMs, analysis_)) {
            return 0;
        }
        WhatIf changed = whatIf_;
        for (const auto& [evaluation, part] : parts) {
            changed.spare(evaluation, part);
        }
        return whatIf_.gainOf(changed);
    }

    std::optional<Advice> onLookup(const Occurrences& step) {
        // What a merge and the search among a row's own matches take, as measured.
        constexpr double mergedMsPerRow = 0.003;
        const StepRecord& total = step.total;
        if (total.looksUp.isEmpty()) {
            return std::nullopt;
        }
        const double gainMs = gainIf(step, [](const Occurrences::One& each) {
            Part part = Part::of(*each.step);
            part.workMs = std::max(0.0, part.workMs - (mergedMsPerRow * double(each.step->rows.value_or(0))));
            return part;
        });
        return Advice{
            "lookup",
            "The step " + nameOf(total) + " should be a merge",
            QString("It read \"%1\" again and again for %2, which took %3. A merge reads that table once, and "
                    "would save %4.")
                .arg(total.looksUp, total.rows ? countText(*total.rows, "row", "rows") : "its rows",
                     durationText(total.durationMs()), gainText(gainMs, analysis_)),
            {{Fix::Action::MergeLookup, "Make it a merge", total.query, total.name}},
            gainMs};
    }

    std::optional<Advice> onRequests(const Occurrences& step) {
        constexpr qint64 fewest = 4;
        constexpr qint64 mostAtOnce = 8;
        const auto [evaluation, first] = step.all.front();
        const QString& query = analysis_.at(evaluation).query;
        const StepRecord& total = step.total;
        const std::vector<SourceRecord>& sources = analysis_.at(evaluation).details.profile.sources;
        const auto source = std::ranges::find(sources, first->source, &SourceRecord::name);
        if (!first->overlaps || first->requests < fewest || source == sources.end() || source->retries > 0 ||
            !source->name.startsWith("http") || analysis_.run().setup.queries.value(query).sendsRequestsAtOnce() ||
            analysis_.evaluationsOf(query).size() != step.all.size()) {
            return std::nullopt;
        }
        const qint64 atOnce = std::min({mostAtOnce, first->requests, qint64(source->connectionLimit)});
        const double gainMs = gainIf(step, [atOnce](const Occurrences::One& each) {
            const auto requests = double(std::max<qint64>(each.step->requests, 1));
            return Part{.sourceMs = each.step->waitMs * (1 - (std::ceil(requests / double(atOnce)) / requests))};
        });
        return Advice{
            .kind = "requests",
            .title = "The step " + nameOf(total) + " makes its requests one after another",
            .evidence = QString("It waited %1 for %2 to %3. Sending %4 at once would save %5, if the server "
                                "allows that many.")
                            .arg(durationText(total.waitMs), countText(total.requests, "request", "requests"),
                                 source->name, countText(atOnce), gainText(gainMs, analysis_)),
            .fixes = {{Fix::Action::SetRequestsAtOnce, QString("Send %1 at once").arg(atOnce), query, {}, int(atOnce)}},
            .gainMs = gainMs,
            .source = source->name};
    }

    /// The steps that a filter could move ahead of, in order.
    std::span<const StepRecord> passedBy(const Occurrences::One& filter) const {
        const std::vector<StepRecord>& steps = stepsOf(filter.evaluation);
        const auto first = std::ranges::find_if(steps, [&](const StepRecord& step) {
            return step.query == filter.step->query && step.name == filter.step->couldPrecede;
        });
        return first != steps.end() && &*first < filter.step ? std::span(&*first, filter.step)
                                                             : std::span<const StepRecord>();
    }

    /// Empty unless both counts are known.
    std::optional<double> shareKept(const Occurrences::One& filter) const {
        const std::span<const StepRecord> passed = passedBy(filter);
        const qint64 given = passed.empty() ? 0 : passed.back().rows.value_or(0);
        return given > 0 && filter.step->rows ? std::optional(double(*filter.step->rows) / double(given))
                                              : std::nullopt;
    }

    Part sparedByFilter(const Occurrences::One& filter) const {
        const std::optional<double> kept = shareKept(filter);
        const std::span<const StepRecord> passed = kept ? passedBy(filter) : std::span<const StepRecord>();
        Part spared;
        // The engine moves a filter up by itself, as far as the steps fold and call no M.
        bool isMoved = filter.step->folded;
        for (auto step = passed.rbegin(); step != passed.rend(); ++step) {
            isMoved = isMoved && step->folded && step->calls == 0;
            // A column is computed only for the rows that need it, so some of the dropped ones may have cost nothing.
            const double rowsPerCall = step->calls > 0 ? double(step->rows.value_or(0)) / double(step->calls) : 1;
            const double needed = *kept * std::max(rowsPerCall, 1.0);
            spared += Part::of(*step) * (isMoved ? 0 : std::max(0.0, 1 - needed));
        }
        return spared;
    }

    std::optional<Advice> onLateFilter(const Occurrences& step) {
        const double gainMs = gainIf(step, [this](const Occurrences::One& each) { return sparedByFilter(each); });
        const std::optional<double> kept = shareKept(step.all.front());
        if (!kept || !matters(gainMs, analysis_)) {
            return std::nullopt;
        }
        const std::span<const StepRecord> passed = passedBy(step.all.front());
        const StepRecord& slowest = *std::ranges::max_element(passed, {}, &StepRecord::durationMs);
        covered_ << Key(slowest.query, slowest.name);
        return Advice{
            "late-filter",
            "The filter " + nameOf(step.total) + " comes late",
            QString("It keeps %1 of the rows, but only after \"%2\" has taken %3 over all of them. Moved ahead "
                    "of \"%4\", it would save %5.")
                .arg(*kept < 0.01 ? "under 1%" : percentText(*kept), slowest.name, durationText(slowest.durationMs()),
                     passed.front().name, gainText(gainMs, analysis_)),
            {{Fix::Action::MoveFilter, "Move the filter up", step.total.query, step.total.name}},
            gainMs};
    }

    /// How many rows a step gave for each of the step before it.
    double growthOf(const Occurrences::One& each) const {
        const StepRecord* before = each.step == stepsOf(each.evaluation).data() ? nullptr : each.step - 1;
        const bool follows = before != nullptr && before->query == each.step->query && before->rows.value_or(0) > 0;
        return follows ? double(each.step->rows.value_or(0)) / double(*before->rows) : 0;
    }

    std::optional<Advice> onMultiplying(const Occurrences& step) {
        const Occurrences::One& first = step.all.front();
        const double growth = growthOf(first);
        if (!first.step->expandsMerge || growth < 2) {
            return std::nullopt;
        }
        const double gainMs = gainIf(step, [this](const Occurrences::One& each) {
            const Profile& profile = analysis_.at(each.evaluation).details.profile;
            Part later{.workMs = profile.spent()[Work::Write]};
            for (const StepRecord* next = each.step - 1; next != profile.steps.data() + profile.steps.size(); ++next) {
                later += Part::of(*next);
            }
            return later * std::max(0.0, 1 - (1 / std::max(growthOf(each), 1.0)));
        });
        return Advice{"multiplied-rows",
                      "The step " + nameOf(step.total) + " multiplies the rows",
                      QString("It made %1 of %2, because the merged table has several rows for a key. If one is meant, "
                              "remove that table's duplicates, which would save %3.")
                          .arg(countText(first.step->rows.value_or(0), "row", "rows"),
                               countText((first.step - 1)->rows.value_or(0)), gainText(gainMs, analysis_)),
                      {},
                      gainMs};
    }

    std::optional<Advice> onDelay(const Occurrences& step) {
        const double gainMs =
            gainIf(step, [](const Occurrences::One& each) { return Part{.delayMs = each.step->spent[Work::Delay]}; });
        return Advice{
            "delay",
            "The step " + nameOf(step.total) + " waits on purpose",
            QString("Its Function.InvokeAfter paused for %1. Without the delay, the run would be shorter by %2.")
                .arg(durationText(step.total.spent[Work::Delay]), gainText(gainMs, analysis_)),
            {},
            gainMs};
    }

    /// Running the query's row-wise steps side by side.
    std::optional<Advice> onSingleStream(const Occurrences& step, const QString& took) const {
        constexpr qint64 fewestRows = 1000;
        constexpr double mostCoresOfOneStream = 1.4;
        const int evaluation = step.all.front().evaluation;
        const EvaluationRecord& record = analysis_.at(evaluation);
        const Spent spent = record.details.profile.spent();
        if (step.all.size() > 1 || analysis_.evaluationsOf(record.query).size() > 1 ||
            record.rowsWritten < fewestRows || record.details.rangeColumn.isEmpty() ||
            record.details.cpuMs > mostCoresOfOneStream * (spent[Work::Transform] + spent[Work::Write])) {
            return std::nullopt;
        }
        WhatIf partitioned = whatIf_;
        partitioned.spread(evaluation, step.total.workMs());
        const double gainMs = whatIf_.gainOf(partitioned);
        if (!matters(gainMs, analysis_)) {
            return std::nullopt;
        }
        const int count = 2 * analysis_.run().cores;
        return Advice{
            "partitions",
            "The step " + nameOf(step.total) + " runs on one core",
            took + QString("In %1 partitions by \"%2\" it would use them all, and save %3.")
                       .arg(countText(count), record.details.rangeColumn, gainText(gainMs, analysis_)),
            {{Fix::Action::PartitionByRanges, "Partition it", record.query, {}, count, record.details.rangeColumn}},
            gainMs};
    }

    std::optional<Advice> onRowWise(const Occurrences& step) {
        const StepRecord& total = step.total;
        const double gainMs = gainIf(
            step, [](const Occurrences::One& each) { return Part{.workMs = each.step->spent[Work::Transform]}; });
        if ((total.folded && total.calls == 0) || !matters(gainMs, analysis_)) {
            return std::nullopt;
        }
        const QString time = durationText(total.durationMs()) +
                             (total.rows ? " for " + countText(*total.rows, "row", "rows") : QString()) + ". ";
        if (total.folded) {
            return Advice{"folding",
                          "The step " + nameOf(total) + " has a slow formula",
                          "It folds, but its functions run as M for each row, which took " + time +
                              "A formula without loops or recursion could save up to " + gainText(gainMs, analysis_) +
                              '.',
                          {},
                          gainMs};
        }
        const QString took = "It does not fold, and took " + time;
        if (std::optional<Advice> partitions = onSingleStream(step, took)) {
            return partitions;
        }
        const std::optional<BlockingStep>& blocking = analysis_.at(step.all.front().evaluation).details.blockingStep;
        const bool isBlocker = blocking && blocking->query == total.query && blocking->step == total.name;
        return Advice{"folding",
                      "The step " + nameOf(total) + " runs row by row",
                      took + (isBlocker ? blocking->reason + ' ' : QString()) +
                          "Written so that it folds, it could save up to " + gainText(gainMs, analysis_) + '.',
                      {},
                      gainMs};
    }

    const RunAnalysis& analysis_;
    const WhatIf& whatIf_;
    std::map<Key, Occurrences> steps_;
    QSet<Key> covered_;
};

} // namespace

void adviseOnSteps(const RunAnalysis& analysis, const WhatIf& whatIf, std::vector<Advice>& advice) {
    StepAdviser(analysis, whatIf).advise(advice);
}

} // namespace millrace
