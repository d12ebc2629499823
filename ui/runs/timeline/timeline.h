#pragma once

#include "model/runs/analysis.h"

#include <QRectF>

#include <set>
#include <span>

/// A run as rows of stretches of time, and where they fall in a given space. Plain maths, apart from any painting.
namespace millrace::ui {

/// What an evaluation was doing. `Running` is time of which that is not known. A run of the first release has phases,
/// such as Evaluate and Stage, in place of the kinds of work.
enum class Activity : std::uint8_t {
    WaitDependency,
    WaitSlot,
    WaitEngine,
    WaitSource,
    WaitRetry,
    Running,
    Evaluate,
    Stage,
    Source,
    Delay,
    Transform,
    Write,
    Commit,
};

bool isWait(Activity activity);
Activity activityOf(Work work);

/// "Waiting for a slot", "Write".
QString activityText(Activity activity);

struct Segment {
    Activity activity = Activity::Running;
    double startMs = 0;
    double endMs = 0;
    QString subject; ///< What was waited for, or the name of a phase that has no activity of its own.
    Spent spent;     ///< Empty, or the kinds of work that share it. `activity` is then the greatest.
    double unknownMs = 0;

    bool operator==(const Segment&) const = default;
};

/// What a segment is made of, adding up to 1. Parts too thin to see are left out.
std::vector<std::pair<Activity, double>> sharesOf(const Segment& segment);

/// One evaluation.
struct Bar {
    QString label;
    Status status = Status::Waiting;
    std::vector<Segment> segments; ///< In order, and never overlapping.
    double firstMs = 0;            ///< Where its first segment starts.
    double endMs = 0;
    Moment durationMs; ///< From its start, if it had one.
    bool critical = false;
    bool opens = false; ///< It has steps or sources to show.
    std::optional<EngineUsed> engine;
    Work work = Work::Write; ///< What took most of its time.
    int lane = -1;           ///< None if it has no slot and the lanes are slots.

    double startMs() const { return endMs - durationMs.value_or(0); }
};

/// A stage or a task of a cluster. Those that overlap in time have different rows of their lane.
struct Mark {
    double startMs = 0;
    double endMs = 0;
    QString name;
    QString hover;
    bool failed = false;
    int row = 0;
};

/// A step, a source or a request of a bar that has been opened, or a cluster's stages, or one of its workers.
struct Detail {
    int evaluation = 0;
    QString query; ///< These two are set for a step.
    QString step;
    Segment segment;
    double fill = 1; ///< The share of the segment's time that was its own.
    QString caption;
    QString hover;
    std::vector<Mark> marks; ///< If it has any, they are shown in the place of the segment.
    int markRows = 1;
};

/// A row of the chart. Its bars are positions in the timeline's lists, and follow each other in time.
struct Lane {
    QString label;
    bool nested = false;
    std::vector<int> bars;
    std::vector<int> earlierBars;
    std::optional<std::pair<double, double>> nestedMs; ///< From the first start to the last end of those under it.
    bool isOpen = false;
    std::optional<Detail> detail; ///< Then it has no bars.
    bool isDataflow = false;      ///< The heading of a dataflow's lanes in a run of the workspace. It has no bars.
};

/// All that is shown of a bar in a crowd. Small and in order, since a frame may have to pass over every one.
struct BarSpan {
    double firstMs = 0;
    double startMs = 0;
    double endMs = 0;
    int lane = 0;
    int bar = 0;
    bool started = false;
    bool failed = false;
    bool critical = false;
    Work work = Work::Write;
};

enum class Grouping : std::uint8_t { ByQuery, BySlot };

using AnalysisPtr = std::shared_ptr<const RunAnalysis>;

struct Timeline {
    AnalysisPtr analysis;
    AnalysisPtr earlier;   ///< The run that it is compared with. May be null.
    std::vector<Bar> bars; ///< In the order of the run's evaluations.
    std::vector<Bar> earlierBars;
    std::vector<Lane> lanes;
    std::vector<BarSpan> spans; ///< Lane by lane.
    std::vector<BarSpan> earlierSpans;
    std::set<Activity> activities; ///< Those that its bars have, for the legend. So are the engines.
    std::set<EngineUsed> engines;
    Grouping grouping = Grouping::ByQuery;
    bool hasOpenLanes = false;
    double endMs = 0;
    bool live = false;
};

using TimelinePtr = std::shared_ptr<const Timeline>;

TimelinePtr layOut(AnalysisPtr analysis, Grouping grouping = Grouping::ByQuery, AnalysisPtr earlier = nullptr);

/// Sets what follows from the order of the lanes.
void indexLanes(Timeline& timeline);

/// The segment at a moment or, failing that, the nearest within `toleranceMs`. May be null.
const Segment* segmentAt(const Bar& bar, double ms, double toleranceMs);

/// What a bar spent its time on, each thing once: "Waiting for Orders", "Write".
std::vector<std::pair<QString, double>> timeSpent(const Bar& bar, const Profile& profile);
QString segmentText(const Segment& segment);

/// The end of the time axis. While a run goes it moves in steps, so that bars are seen to grow.
double axisEndMs(const Timeline& timeline);

/// How rows share a height in pixels.
struct RowFit {
    double rowHeight = 1;
    double visibleRows = 0;
    int maxFirstRow = 0;
};

/// Rows stay tall enough for a label and scroll, unless `squeeze` asks for all of them at once.
RowFit fitRows(const Timeline& timeline, int height, bool squeeze);

/// The least height of a row that has its label and captions.
int labelledRowHeight(const Timeline& timeline);

/// The part of a timeline that is in view, and where. Labels lie between 0 and the area's left edge.
struct CoordinateFrame {
    QRectF area;
    double fromMs = 0;
    double toMs = 1;
    int firstLane = 0;
    double laneHeight = 1;

    double xOf(double ms) const { return area.left() + ((ms - fromMs) * area.width() / (toMs - fromMs)); }
    double msAt(double x) const { return fromMs + ((x - area.left()) * (toMs - fromMs) / area.width()); }
    QRectF laneRect(int lane) const;

    /// The lanes in view end before this one.
    int endLane(const Timeline& timeline) const;
};

/// Those of a lane's bars that reach into a stretch of time.
std::span<const int> barsBetween(const std::vector<Bar>& bars, const std::vector<int>& lane, double fromMs,
                                 double toMs);

/// May be null.
const Lane* laneAt(const Timeline& timeline, const CoordinateFrame& frame, QPointF position);

/// The evaluation at a position, or -1. Where a lane has one bar, that is anywhere in the lane.
int barAt(const Timeline& timeline, const CoordinateFrame& frame, QPointF position);

} // namespace millrace::ui
