#include "ui/runs/timeline/timeline.h"

#include "model/runs/workspace_runs.h"
#include "model/wording.h"
#include "ui/runs/timeline/cluster_lanes.h"

#include <algorithm>
#include <cmath>

namespace millrace::ui {
namespace {

Activity activityOf(WaitCause cause) {
    switch (cause) {
    case WaitCause::Dependency:
        return Activity::WaitDependency;
    case WaitCause::Slot:
        return Activity::WaitSlot;
    case WaitCause::Engine:
        return Activity::WaitEngine;
    case WaitCause::Source:
        return Activity::WaitSource;
    case WaitCause::Retry:
        return Activity::WaitRetry;
    }
    return Activity::WaitSlot;
}

Segment segmentOf(const Phase& phase, double openEndMs) {
    const double endMs = phase.endMs.value_or(openEndMs);
    for (const Activity activity : {Activity::Evaluate, Activity::Stage, Activity::Write, Activity::Commit}) {
        if (phase.name.compare(activityText(activity), Qt::CaseInsensitive) == 0) {
            return {activity, phase.startMs, endMs, {}};
        }
    }
    return {Activity::Running, phase.startMs, endMs, phase.name};
}

/// Lays `top` over the segments, cutting away what it covers.
void overlay(std::vector<Segment>& segments, const Segment& top) {
    if (top.endMs <= top.startMs) {
        return;
    }
    std::vector<Segment> kept{top};
    for (const Segment& under : segments) {
        if (under.startMs < top.startMs) {
            kept.emplace_back(under).endMs = std::min(under.endMs, top.startMs);
        }
        if (under.endMs > top.endMs) {
            kept.emplace_back(under).startMs = std::max(under.startMs, top.endMs);
        }
    }
    std::ranges::sort(kept, {}, &Segment::startMs);
    segments = std::move(kept);
}

std::vector<Segment> segmentsOf(const Profile& profile, double startMs, double endMs) {
    // The journal and the trace read the clock one after the other.
    constexpr double slackMs = 1;
    std::vector<Segment> segments;
    double reachedMs = startMs;
    for (const TimeSlice& slice : profile.slices) {
        const bool isKnown = slice.spent.total() > slice.unknownMs;
        segments.push_back({isKnown ? ui::activityOf(slice.spent.most()) : Activity::Running,
                            reachedMs,
                            std::clamp(slice.endMs, reachedMs, std::max(endMs, reachedMs)),
                            {},
                            slice.spent,
                            slice.unknownMs});
        reachedMs = segments.back().endMs;
    }
    if (!segments.empty() && endMs - reachedMs < slackMs) {
        segments.back().endMs = std::max(endMs, reachedMs);
    } else if (endMs > reachedMs) {
        segments.push_back({Activity::Running, reachedMs, endMs});
    }
    return segments;
}

Bar barOf(const RunAnalysis& analysis, int evaluation, Grouping grouping) {
    const EvaluationRecord& record = analysis.at(evaluation);
    const Profile& profile = record.details.profile;
    const double endMs = analysis.endMs(evaluation);
    Bar bar{.label = record.name(),
            .status = record.status,
            .durationMs = analysis.durationMs(evaluation),
            .critical = analysis.isCritical(evaluation),
            .opens = !profile.steps.empty() || !profile.sources.empty(),
            .engine = record.engine,
            .work = profile.exists() ? profile.spent().most() : Work::Write};
    // A run that is going has a profile of each bar soon, and phases would show as something else until then.
    if (profile.exists() || (record.startMs && analysis.isLive())) {
        bar.segments = segmentsOf(profile, record.startMs.value_or(0), endMs);
    } else if (record.startMs) {
        overlay(bar.segments, {Activity::Running, *record.startMs, endMs, {}});
        for (const Phase& phase : record.phases) {
            overlay(bar.segments, segmentOf(phase, endMs));
        }
    }
    // A wait for the engine falls inside a phase, and is what the user needs to see there.
    for (const Wait& wait : record.waits) {
        const bool inSlot = wait.cause != WaitCause::Dependency && wait.cause != WaitCause::Slot;
        if (inSlot || grouping == Grouping::ByQuery) {
            overlay(bar.segments, {activityOf(wait.cause), wait.startMs, wait.endMs.value_or(endMs), wait.on});
        }
    }
    bar.endMs = record.startMs ? endMs : bar.segments.empty() ? 0 : bar.segments.back().endMs;
    bar.firstMs = bar.segments.empty() ? bar.endMs : bar.segments.front().startMs;
    return bar;
}

std::vector<Bar> barsOf(const AnalysisPtr& analysis, Grouping grouping) {
    std::vector<Bar> bars;
    for (int evaluation = 0; analysis && evaluation < analysis->size(); ++evaluation) {
        bars.push_back(barOf(*analysis, evaluation, grouping));
    }
    return bars;
}

using BarList = std::vector<int> Lane::*;

void fillSlots(std::vector<Lane>& lanes, const RunAnalysis& analysis, BarList list) {
    for (int evaluation = 0; evaluation < analysis.size(); ++evaluation) {
        if (const std::optional<int> slot = analysis.at(evaluation).slot) {
            while (std::cmp_less_equal(lanes.size(), *slot)) {
                lanes.push_back({"Slot " + QString::number(lanes.size() + 1)});
            }
            (lanes[*slot].*list).push_back(evaluation);
        }
    }
    for (Lane& lane : lanes) {
        std::ranges::sort(lane.*list, {}, [&](int evaluation) { return analysis.at(evaluation).startMs; });
    }
}

/// The query's own lane comes first, and one for each partition of either run after it.
std::vector<Lane> lanesOf(const QString& query, const Timeline& timeline) {
    const RunRecord& run = timeline.analysis->run();
    std::vector<Lane> lanes{{nameIn(run, query).query}};
    QHash<QString, size_t> partitions;
    for (const auto& [analysis, list] :
         {std::pair(timeline.analysis, &Lane::bars), std::pair(timeline.earlier, &Lane::earlierBars)}) {
        for (const int evaluation : analysis ? analysis->evaluationsOf(query) : std::vector<int>()) {
            const std::optional<QString>& partition = analysis->at(evaluation).partition;
            if (partition && !partitions.contains(*partition)) {
                partitions.insert(*partition, lanes.size());
                const QString prefix = query + " - ";
                lanes.push_back(
                    {partition->startsWith(prefix) ? partition->mid(prefix.size()) : nameIn(run, *partition).query,
                     true});
            }
            (lanes[partition ? partitions[*partition] : 0].*list).push_back(evaluation);
        }
    }
    if (!lanes.front().bars.empty()) {
        std::ranges::move(clusterLanes(*timeline.analysis, lanes.front().bars.front()), std::back_inserter(lanes));
    }
    for (const Lane& lane : lanes) {
        if (lane.nested && !lane.bars.empty() && timeline.bars[lane.bars.front()].durationMs) {
            const Bar& bar = timeline.bars[lane.bars.front()];
            const auto [fromMs, toMs] = lanes.front().nestedMs.value_or(std::pair(bar.startMs(), bar.endMs));
            lanes.front().nestedMs = {std::min(fromMs, bar.startMs()), std::max(toMs, bar.endMs)};
        }
    }
    return lanes;
}

std::vector<Lane> lanesOfDataflow(const QString& dataflow, const QStringList& queries, const Timeline& timeline) {
    std::vector<Lane> lanes{{.label = dataflow, .isDataflow = true}};
    for (const QString& query : queries) {
        if (QueryName::of(query).dataflow == dataflow) {
            std::ranges::move(lanesOf(query, timeline), std::back_inserter(lanes));
        }
    }
    std::optional<std::pair<double, double>> spanMs;
    for (const Lane& lane : lanes) {
        if (const Bar* bar = lane.bars.empty() ? nullptr : &timeline.bars[lane.bars.front()];
            bar != nullptr && bar->durationMs) {
            const auto [fromMs, toMs] = spanMs.value_or(std::pair(bar->startMs(), bar->endMs));
            spanMs = {std::min(fromMs, bar->startMs()), std::max(toMs, bar->endMs)};
        }
    }
    lanes.front().nestedMs = spanMs;
    return lanes;
}

std::vector<Lane> lanesByQuery(const Timeline& timeline) {
    QStringList queries =
        timeline.analysis->queries() + (timeline.earlier ? timeline.earlier->queries() : QStringList());
    queries.removeDuplicates();
    const bool isOfWorkspace = timeline.analysis->run().isOfWorkspace();
    std::vector<Lane> lanes;
    QSet<QString> dataflows;
    for (const QString& query : std::as_const(queries)) {
        if (!isOfWorkspace) {
            std::ranges::move(lanesOf(query, timeline), std::back_inserter(lanes));
        } else if (const QString dataflow = QueryName::of(query).dataflow; !dataflows.contains(dataflow)) {
            dataflows << dataflow;
            std::ranges::move(lanesOfDataflow(dataflow, queries, timeline), std::back_inserter(lanes));
        }
    }
    return lanes;
}

std::vector<BarSpan> spansOf(const std::vector<Bar>& bars, const std::vector<Lane>& lanes, BarList list) {
    std::vector<BarSpan> spans;
    spans.reserve(bars.size());
    for (int lane = 0; lane < std::ssize(lanes); ++lane) {
        for (const int index : lanes[lane].*list) {
            const Bar& bar = bars[index];
            spans.push_back({bar.firstMs, bar.startMs(), bar.endMs, lane, index, bar.durationMs.has_value(),
                             bar.status == Status::Failed, bar.critical, bar.work});
        }
    }
    return spans;
}

} // namespace

bool isWait(Activity activity) {
    return activity < Activity::Running;
}

Activity activityOf(Work work) {
    return Activity(int(Activity::Source) + int(work));
}

std::vector<std::pair<Activity, double>> sharesOf(const Segment& segment) {
    constexpr double thinnest = 0.04;
    const double leastMs = thinnest * (segment.spent.total() + segment.unknownMs);
    std::vector<std::pair<Activity, double>> shares;
    double shownMs = 0;
    const auto add = [&](Activity activity, double ms) {
        if (ms > leastMs) {
            shownMs += shares.emplace_back(activity, ms).second;
        }
    };
    for (const Work work : allWork) {
        add(activityOf(work), segment.spent[work]);
    }
    add(Activity::Running, segment.unknownMs);
    for (auto& [activity, share] : shares) {
        share /= shownMs;
    }
    return shares.empty() ? decltype(shares){{segment.activity, 1}} : shares;
}

QString activityText(Activity activity) {
    switch (activity) {
    case Activity::WaitDependency:
        return "Waiting for a dependency";
    case Activity::WaitSlot:
        return "Waiting for a slot";
    case Activity::WaitEngine:
        return "Waiting for the engine";
    case Activity::WaitSource:
        return "Waiting for a connection";
    case Activity::WaitRetry:
        return "Pause before a retry";
    case Activity::Source:
        return "Source";
    case Activity::Delay:
        return "Delay";
    case Activity::Transform:
        return "Transform";
    case Activity::Running:
        return "Running";
    case Activity::Evaluate:
        return "Evaluate";
    case Activity::Stage:
        return "Stage";
    case Activity::Write:
        return "Write";
    case Activity::Commit:
        return "Commit";
    }
    return {};
}

TimelinePtr layOut(AnalysisPtr analysis, Grouping grouping, AnalysisPtr earlier) {
    Timeline timeline{std::move(analysis), std::move(earlier)};
    timeline.grouping = grouping;
    timeline.live = timeline.analysis->isLive();
    timeline.endMs = std::max(timeline.analysis->statistics().durationMs,
                              timeline.earlier ? timeline.earlier->statistics().durationMs : 0);
    timeline.bars = barsOf(timeline.analysis, grouping);
    timeline.earlierBars = barsOf(timeline.earlier, grouping);
    if (grouping == Grouping::BySlot) {
        fillSlots(timeline.lanes, *timeline.analysis, &Lane::bars);
        if (timeline.earlier) {
            fillSlots(timeline.lanes, *timeline.earlier, &Lane::earlierBars);
        }
    } else {
        timeline.lanes = lanesByQuery(timeline);
    }
    timeline.hasOpenLanes =
        std::ranges::any_of(timeline.lanes, [](const Lane& lane) { return lane.detail.has_value(); });
    indexLanes(timeline);
    for (const Bar& bar : timeline.bars) {
        for (const Segment& segment : bar.segments) {
            for (const auto& [activity, share] : sharesOf(segment)) {
                timeline.activities.insert(activity);
            }
        }
        if (bar.engine) {
            timeline.engines.insert(*bar.engine);
        }
    }
    return std::make_shared<Timeline>(std::move(timeline));
}

void indexLanes(Timeline& timeline) {
    for (int lane = 0; lane < std::ssize(timeline.lanes); ++lane) {
        for (const int bar : timeline.lanes[lane].bars) {
            timeline.bars[bar].lane = lane;
        }
    }
    timeline.spans = spansOf(timeline.bars, timeline.lanes, &Lane::bars);
    timeline.earlierSpans = spansOf(timeline.earlierBars, timeline.lanes, &Lane::earlierBars);
}

const Segment* segmentAt(const Bar& bar, double ms, double toleranceMs) {
    const auto distance = [ms](const Segment& segment) {
        return std::max({segment.startMs - ms, ms - segment.endMs, 0.0});
    };
    const auto nearest = std::ranges::min_element(bar.segments, {}, distance);
    return nearest != bar.segments.end() && distance(*nearest) <= toleranceMs ? &*nearest : nullptr;
}

QString segmentText(const Segment& segment) {
    if (segment.subject.isEmpty() || segment.activity == Activity::WaitRetry) {
        return activityText(segment.activity);
    }
    return isWait(segment.activity) ? "Waiting for " + segment.subject : capitalized(segment.subject);
}

std::vector<std::pair<QString, double>> timeSpent(const Bar& bar, const Profile& profile) {
    std::vector<std::pair<QString, double>> totals;
    for (const Segment& segment : bar.segments) {
        if (profile.exists() && !isWait(segment.activity)) {
            continue;
        }
        const QString name = segmentText(segment);
        const auto known = std::ranges::find(totals, name, &std::pair<QString, double>::first);
        (known == totals.end() ? totals.emplace_back(name, 0) : *known).second += segment.endMs - segment.startMs;
    }
    const Spent spent = profile.spent();
    for (const Work work : allWork) {
        if (spent[work] > 0) {
            totals.emplace_back(activityText(activityOf(work)), spent[work]);
        }
    }
    return totals;
}

double axisEndMs(const Timeline& timeline) {
    if (!timeline.live) {
        return std::max(timeline.endMs, 1.0);
    }
    const double needed = std::max(timeline.endMs, 2000.0);
    const double decade = std::pow(10.0, std::floor(std::log10(needed)));
    for (const double step : {1.0, 2.0, 3.0, 5.0, 7.5}) {
        if (step * decade >= needed) {
            return step * decade;
        }
    }
    return 10 * decade;
}

int labelledRowHeight(const Timeline& timeline) {
    return timeline.earlier ? 26 : 18;
}

RowFit fitRows(const Timeline& timeline, int height, bool squeeze) {
    const int rows = int(timeline.lanes.size());
    const double least = labelledRowHeight(timeline);
    const double space = std::max(height, 1);
    const double share = std::min(space / std::max(rows, 1), least + 14);

    RowFit fit;
    fit.rowHeight = squeeze ? share : std::max(std::floor(share), least);
    fit.visibleRows = space / fit.rowHeight;
    fit.maxFirstRow = squeeze ? 0 : std::max(0, rows - static_cast<int>(fit.visibleRows));
    return fit;
}

QRectF CoordinateFrame::laneRect(int lane) const {
    return {area.left(), area.top() + ((lane - firstLane) * laneHeight), area.width(), laneHeight};
}

int CoordinateFrame::endLane(const Timeline& timeline) const {
    return int(std::min(double(timeline.lanes.size()), firstLane + std::ceil((area.height() - 0.01) / laneHeight)));
}

std::span<const int> barsBetween(const std::vector<Bar>& bars, const std::vector<int>& lane, double fromMs,
                                 double toMs) {
    const auto first =
        std::partition_point(lane.begin(), lane.end(), [&](int bar) { return bars[bar].endMs < fromMs; });
    return {first, std::partition_point(first, lane.end(), [&](int bar) { return bars[bar].firstMs <= toMs; })};
}

const Lane* laneAt(const Timeline& timeline, const CoordinateFrame& frame, QPointF position) {
    const double lane = frame.firstLane + ((position.y() - frame.area.top()) / frame.laneHeight);
    if (lane < frame.firstLane || position.y() >= frame.area.bottom() || lane >= double(timeline.lanes.size())) {
        return nullptr;
    }
    return &timeline.lanes[size_t(lane)];
}

int barAt(const Timeline& timeline, const CoordinateFrame& frame, QPointF position) {
    const Lane* lane = laneAt(timeline, frame, position);
    if (lane == nullptr || lane->detail) {
        return lane == nullptr ? -1 : lane->detail->evaluation;
    }
    const std::vector<int>& bars = lane->bars;
    if (timeline.grouping == Grouping::ByQuery) {
        return bars.empty() ? -1 : bars.front();
    }
    for (const int tolerance : {0, 3}) {
        const auto near = barsBetween(timeline.bars, bars, frame.msAt(position.x() - tolerance),
                                      frame.msAt(position.x() + tolerance));
        if (!near.empty()) {
            return near.front();
        }
    }
    return -1;
}

} // namespace millrace::ui
