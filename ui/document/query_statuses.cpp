#include "ui/document/query_statuses.h"

#include "ui/document/destination_label.h"

#include <array>

namespace millrace::ui {
namespace {

/// Of two partitions' statuses, the one that the user would rather know of.
Status moreUrgent(Status one, Status other) {
    using enum Status;
    constexpr std::array order{Running, Failed, Waiting, Interrupted, Cancelled, Skipped, Succeeded, Unchanged};
    return std::ranges::find(order, one) < std::ranges::find(order, other) ? one : other;
}

} // namespace

QueryStatuses::QueryStatuses(const Document& document) : document_(document) {
    connect(&document_, &Document::changed, this, [this] {
        previewErrors_.removeIf(
            [this](const auto& entry) { return document_.dataflow().find(entry.key()) == nullptr; });
        emit changed();
    });
}

void QueryStatuses::setPreviewError(const QString& query, const QString& message) {
    if (previewErrors_.value(query) != message) {
        previewErrors_[query] = message;
        emit changed();
    }
}

void QueryStatuses::setLastRun(const RunRecord& run) {
    QHash<QString, QueryProgress> progress;
    longestMs_ = 0;
    for (const EvaluationRecord& evaluation : run.evaluations) {
        QueryProgress sum = progress.value(evaluation.query, {evaluation.status});
        sum.status = moreUrgent(sum.status, evaluation.status);
        const Profile& profile = evaluation.details.profile;
        sum.rows += evaluation.status == Status::Running ? profile.rowsSoFar : evaluation.rowsWritten;
        sum.startMs = std::min(sum.startMs, evaluation.startMs.value_or(sum.startMs));
        sum.endMs = std::max(sum.endMs, evaluation.endMs.value_or(profile.exists() ? profile.slices.back().endMs : 0));
        longestMs_ = std::max(longestMs_, sum.durationMs());
        if (evaluation.status == Status::Failed) {
            sum.error = tr("The last refresh failed: %1").arg(evaluation.error.value_or(QString()));
        }
        progress[evaluation.query] = sum;
    }
    QHash<QString, std::vector<StepRecord>> measured;
    for (const StepRecord& step : stepTotals(run)) {
        measured[step.query].push_back(step);
    }
    // A query that this run has yet to reach keeps its figures, so that its steps do not jump.
    QHash<QString, std::vector<StepRecord>> steps = steps_;
    steps.insert(measured);
    if (progress != progress_ || steps != steps_) {
        progress_ = progress;
        steps_ = steps;
        emit changed();
    }
}

Row QueryStatuses::rowOf(const Query& query) const {
    Row entry{.key = query.name, .glyph = {"table-2"}, .text = query.name};
    const QString previewError = previewErrors_.value(query.name);
    const QString error = previewError.isEmpty() ? progress_.value(query.name).error : previewError;
    if (!error.isEmpty()) {
        entry.badges.push_back({{"circle-alert", Tone::Danger}, error});
    }
    switch (query.role) {
    case Query::Role::Data:
        if (query.staged) {
            entry.badges.push_back({{"layers", Tone::Violet}, tr("Staged")});
        }
        if (query.partitioning) {
            entry.badges.push_back(
                {{"table-rows-split", Tone::Accent}, tr("Partitions %1").arg(query.partitioning->text())});
        }
        break;
    case Query::Role::Parameter:
        entry.glyph = {"variable"};
        entry.hint = tr("A parameter");
        break;
    case Query::Role::Function:
        entry.glyph = {"square-function"};
        entry.hint = tr("A function");
        break;
    case Query::Role::DestinationTarget:
        entry.glyph = {"signpost", Tone::Faint};
        entry.hint = tr("Leads to a destination");
        break;
    }
    if (!query.destinations.empty()) {
        const QString place = labelOf(document_.dataflow(), query.destinations.front(), query.name).place;
        entry.badges.push_back({{"database", Tone::Blue}, tr("Loads to %1").arg(place)});
    }
    return entry;
}

std::optional<QueryProgress> QueryStatuses::progressOf(const QString& query) const {
    return progress_.contains(query) ? std::optional(progress_.value(query)) : std::nullopt;
}

} // namespace millrace::ui
