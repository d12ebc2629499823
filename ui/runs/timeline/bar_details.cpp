#include "ui/runs/timeline/bar_details.h"

#include "model/wording.h"
#include "ui/kit/text/step_wording.h"

namespace millrace::ui {
namespace {

Lane detailLane(const QString& label, Detail detail) {
    detail.hover = label + '\n' + (detail.hover.isEmpty() ? detail.caption : detail.hover);
    return {.label = label, .nested = true, .detail = std::move(detail)};
}

/// For time that lay somewhere between two moments.
Detail spreadOver(int evaluation, const Spent& spent, double fromMs, double toMs) {
    return {.evaluation = evaluation,
            .segment = {activityOf(spent.most()), fromMs, toMs, {}, spent},
            .fill = std::min(1.0, spent.total() / std::max(toMs - fromMs, 0.001))};
}

void addSteps(std::vector<Lane>& lanes, const EvaluationRecord& record, int evaluation) {
    const std::vector<StepRecord>& steps = record.details.profile.steps;
    for (size_t i = 0; i < steps.size(); ++i) {
        const StepRecord& step = steps[i];
        const bool tookTime = step.durationMs() > 0;
        const double startMs = record.startMs.value_or(0);
        Detail detail =
            spreadOver(evaluation, step.spent, tookTime ? step.firstMs : startMs, tookTime ? step.lastMs : startMs);
        const StepRecord* before = i > 0 && steps[i - 1].query == step.query ? &steps[i - 1] : nullptr;
        detail.query = step.query;
        detail.step = step.name;
        detail.caption = stepFigures(step, before);
        detail.hover = stepDescription(step, before);
        lanes.push_back(detailLane(step.query == record.query ? step.name : step.query + " › " + step.name, detail));
    }
}

void addWriting(std::vector<Lane>& lanes, const Profile& profile, int evaluation) {
    for (const Work work : {Work::Write, Work::Commit}) {
        std::vector<TimeSlice> slices;
        std::ranges::copy_if(profile.slices, std::back_inserter(slices),
                             [work](const TimeSlice& slice) { return slice.spent[work] > 0; });
        if (!slices.empty()) {
            Spent spent;
            spent[work] = profile.spent()[work];
            Detail detail = spreadOver(evaluation, spent, slices.front().startMs, slices.back().endMs);
            detail.caption = durationText(spent[work]);
            lanes.push_back(detailLane(activityText(activityOf(work)), detail));
        }
    }
}

void addSources(std::vector<Lane>& lanes, const EvaluationRecord& record, int evaluation) {
    const Profile& profile = record.details.profile;
    const double startMs = record.startMs.value_or(0);
    for (const SourceRecord& source : profile.sources) {
        lanes.push_back(detailLane(source.isFiles ? source.name.section('/', -1) : source.name,
                                   {.evaluation = evaluation,
                                    .segment = {Activity::Source, startMs, startMs},
                                    .caption = sourceFigures(source),
                                    .hover = source.name + '\n' + sourceFigures(source)}));
        int number = 0;
        for (const RequestRecord& request : profile.requests) {
            if (request.source != source.name) {
                continue;
            }
            QStringList figures{durationText(request.endMs - request.startMs), sizeText(request.bytes)};
            if (request.status != 0 && request.status != 200) {
                figures << "status " + QString::number(request.status);
            }
            const QString label = (request.status != 0 ? "Request " : "Statement ") + countText(++number);
            lanes.push_back(detailLane("    " + label, {.evaluation = evaluation,
                                                        .segment = {Activity::Source, request.startMs, request.endMs},
                                                        .caption = figures.join(" · ")}));
        }
    }
}

} // namespace

std::vector<Lane> detailLanes(const RunAnalysis& analysis, int evaluation) {
    const EvaluationRecord& record = analysis.at(evaluation);
    std::vector<Lane> lanes;
    addSteps(lanes, record, evaluation);
    addWriting(lanes, record.details.profile, evaluation);
    addSources(lanes, record, evaluation);
    return lanes;
}

TimelinePtr withOpened(const TimelinePtr& timeline, const QSet<int>& evaluations) {
    if (evaluations.isEmpty() || timeline->grouping != Grouping::ByQuery) {
        return timeline;
    }
    Timeline opened = *timeline;
    opened.lanes.clear();
    for (const Lane& lane : timeline->lanes) {
        opened.lanes.push_back(lane);
        if (!lane.bars.empty() && evaluations.contains(lane.bars.front())) {
            opened.lanes.back().isOpen = opened.hasOpenLanes = true;
            std::ranges::move(detailLanes(*timeline->analysis, lane.bars.front()), std::back_inserter(opened.lanes));
        }
    }
    indexLanes(opened);
    return std::make_shared<Timeline>(std::move(opened));
}

} // namespace millrace::ui
