#include "ui/runs/timeline/timeline_plot.h"

#include "model/wording.h"
#include "ui/kit/charts/duration_ticks.h"
#include "ui/kit/theme/theme.h"
#include "ui/runs/timeline/bar_painting.h"

namespace millrace::ui {
namespace {

constexpr int axisHeight = 3 * gap;
constexpr int trackHeight = 4 * gap;
constexpr int trackSpacing = 6;
constexpr int sideMargin = 2 * gap;

class TimeTicker : public QCPAxisTicker {
public:
    TimeTicker(double axisMs, int ticks) : axisMs_(axisMs) {
        setTickCount(ticks);
        setTickStepStrategy(tssReadability);
    }

protected:
    double getTickStep(const QCPRange& range) override {
        const double rough = range.size() / tickCount();
        stepMs_ = rough < 10'000 ? QCPAxisTicker::getTickStep(range)
                                 : 1000 * pickClosest(rough / 1000,
                                                      {10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21'600});
        return stepMs_;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tickText(tick, axisMs_, stepMs_);
    }

private:
    double axisMs_;
    double stepMs_ = 1;
};

/// The steps of a series that are in view, with the highest of those that share two pixels standing for them all.
void setSteps(QCPGraph& graph, const Series& series, double endMs, const CoordinateFrame& frame) {
    const double toMs = std::min(endMs, frame.toMs);
    const double grainMs = 2 * (frame.toMs - frame.fromMs) / frame.area.width();
    QVector<QCPGraphData> steps;
    if (!series.atMs.empty() && frame.fromMs < toMs) {
        steps.push_back({frame.fromMs, series.at(frame.fromMs)});
        size_t next = std::ranges::upper_bound(series.atMs, frame.fromMs) - series.atMs.begin();
        while (next < series.atMs.size() && series.atMs[next] < toMs) {
            const double fromMs = series.atMs[next];
            const double untilMs = std::min(toMs, fromMs + grainMs);
            double highest = 0;
            for (; next < series.atMs.size() && series.atMs[next] < untilMs; ++next) {
                highest = std::max(highest, series.values[next]);
            }
            // A dip that is narrower than that would only make a comb, which is slow to fill.
            const bool goesOn = next < series.atMs.size() && series.atMs[next] < untilMs + grainMs;
            for (const QCPGraphData step :
                 {QCPGraphData(fromMs, highest), QCPGraphData(untilMs, goesOn ? highest : series.values[next - 1])}) {
                if (step.value != steps.back().value) {
                    steps.push_back(step);
                }
            }
        }
        steps.push_back({toMs, steps.back().value});
    }
    graph.data()->set(steps, true);
}

QString amountText(Series Tracks::* series, double value) {
    return series == &Tracks::memoryBytes ? sizeText(qint64(value))
           : series == &Tracks::cores     ? QString::number(value, 'f', 1)
                                          : countText(qint64(value));
}

} // namespace

/// Lets a function paint on a layer of the plot. One object paints every bar, since an item for each would be slow.
class TimelinePlot::PaintLayer : public QCPLayerable {
public:
    PaintLayer(TimelinePlot& plot, const QString& layer, void (TimelinePlot::*paint)(QPainter&) const)
        : QCPLayerable(&plot, layer), plot_(plot), paint_(paint) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }

    void draw(QCPPainter* painter) override {
        if (plot_.scene.timeline) {
            (plot_.*paint_)(*painter);
        }
    }

private:
    const TimelinePlot& plot_;
    void (TimelinePlot::*paint_)(QPainter&) const;
};

TimelinePlot::TimelinePlot() {
    // Each rectangle is placed by hand, as an inset of one that fills the plot.
    QCPAxisRect* lanes = axisRect();
    plotLayout()->take(lanes);
    auto* insets = new QCPLayoutInset;
    plotLayout()->addElement(0, 0, insets);
    insets->addElement(lanes, QRectF());
    addTrack(tr("Running"), &Tracks::running);
    addTrack(tr("Queued"), &Tracks::queued);
    addTrack(tr("CPU cores"), &Tracks::cores);
    addTrack(tr("Memory"), &Tracks::memoryBytes);
    for (QCPAxisRect* rect : axisRects()) {
        rect->setAutoMargins(QCP::msNone);
        rect->setMargins({});
        rect->setMinimumSize(1, 1);
        for (QCPAxis* axis : rect->axes()) {
            axis->setVisible(axis->orientation() == Qt::Horizontal);
            axis->setTickLabels(rect == lanes && axis->axisType() == QCPAxis::atTop);
            axis->setTickLabelFont(smallFont());
            axis->setTickPen(Qt::NoPen);
            axis->setSubTicks(false);
            axis->grid()->setVisible(axis->axisType() == QCPAxis::atBottom);
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    addLayer("lanes", layer("axes"));
    new PaintLayer(*this, "lanes", &TimelinePlot::paintChart);
    new PaintLayer(*this, "overlay", &TimelinePlot::paintHighlights); // That layer has a buffer of its own.
}

void TimelinePlot::addTrack(const QString& title, Series Tracks::* series) {
    auto* rect = new QCPAxisRect(this);
    static_cast<QCPLayoutInset*>(plotLayout()->element(0, 0))->addElement(rect, QRectF());
    const auto addSteps = [&] {
        QCPGraph* graph = addGraph(rect->axis(QCPAxis::atBottom), rect->axis(QCPAxis::atLeft));
        graph->setLineStyle(QCPGraph::lsStepLeft);
        graph->setAdaptiveSampling(false);
        graph->setAntialiased(false);
        graph->setAntialiasedFill(false);
        return graph;
    };
    rect->axis(QCPAxis::atBottom)->grid()->setLayer("grid");
    tracks_.push_back({title, series, rect, addSteps(), addSteps(), addSteps()});
}

bool TimelinePlot::shows(const Track& track) const {
    const auto has = [&](const AnalysisPtr& analysis) {
        return analysis && (track.series == &Tracks::queued ? analysis->statistics().slotWaitMs > 0
                                                            : !(analysis->tracks().*track.series).atMs.empty());
    };
    return scene.tracks && scene.timeline && (has(scene.timeline->analysis) || has(scene.timeline->earlier));
}

/// What the track cannot exceed, where that is near enough to matter.
std::optional<double> TimelinePlot::ceilingOf(const Track& track) const {
    const RunAnalysis& analysis = *scene.timeline->analysis;
    const std::optional<int> limit = analysis.run().concurrencyLimit;
    if (track.series == &Tracks::running && limit && *limit <= 2 * analysis.size()) {
        return *limit;
    }
    return track.series == &Tracks::cores && analysis.run().cores > 0 ? std::optional<double>(analysis.run().cores)
                                                                      : std::nullopt;
}

int TimelinePlot::marginsHeight(int width) const {
    const auto shown = int(std::ranges::count_if(tracks_, [this](const Track& track) { return shows(track); }));
    const int legendHeight =
        scene.timeline ? paintLegend(nullptr, {}, width - (2 * sideMargin), *scene.timeline, scene.tracks) : 0;
    return axisHeight + (shown * (trackHeight + trackSpacing)) + legendHeight + gap;
}

QCPRange TimelinePlot::wholeRange() const {
    const int room = captionWidth(*scene.timeline);
    const double width = std::max(frame_.area.width(), 2.0 * room);
    return {0, axisEndMs(*scene.timeline) * width / (width - room)};
}

void TimelinePlot::arrange(QSize size) {
    size_ = size;
    setBackground(color(Tone::Surface));
    if (!scene.timeline) {
        plotLayout()->setVisible(false);
        return;
    }
    plotLayout()->setVisible(true);
    const Timeline& timeline = *scene.timeline;
    if (std::exchange(measured_, scene.timeline) != scene.timeline) {
        labelsWidth_ = labelsWidth(timeline);
    }
    const int left = std::min(std::max(labelsWidth_, scene.tracks ? 15 * gap : 0), size.width() / 4);
    QRect area(left, axisHeight, std::max(1, size.width() - left - sideMargin),
               std::max(1, size.height() - marginsHeight(size.width())));
    frame_ = {.area = area, .firstLane = scene.firstLane};
    frame_.laneHeight = scene.laneHeight.value_or(fitRows(timeline, area.height(), scene.squeezed).rowHeight);
    const QCPRange range = scene.zoom.value_or(wholeRange());
    frame_.fromMs = range.lower;
    frame_.toMs = range.upper;
    placeRect(*xAxis->axisRect(), area);
    for (const Track& track : tracks_) {
        const bool shown = shows(track);
        track.rect->setVisible(shown);
        track.graph->setVisible(shown);
        track.machine->setVisible(shown && track.series == &Tracks::cores);
        track.earlier->setVisible(shown && timeline.earlier);
        if (shown) {
            area = {left, area.bottom() + 1 + trackSpacing, area.width(), trackHeight};
            arrangeTrack(track, area);
        }
    }
}

void TimelinePlot::placeRect(QCPAxisRect& rect, const QRect& area) {
    auto* insets = static_cast<QCPLayoutInset*>(plotLayout()->element(0, 0));
    // An inset is a share of the whole that is then cut down to pixels, so each gets half a pixel more.
    const auto share = [](int pixels, int whole) { return (pixels + 0.5) / std::max(whole, 1); };
    insets->setInsetRect(int(insets->elements(false).indexOf(&rect)),
                         {share(area.left(), size_.width()), share(area.top(), size_.height()),
                          share(area.width(), size_.width()), share(area.height(), size_.height())});
    const auto ticker =
        QSharedPointer<TimeTicker>::create(axisEndMs(*scene.timeline), std::max(2, area.width() / (14 * gap)));
    for (QCPAxis* axis : rect.axes(QCPAxis::atTop | QCPAxis::atBottom)) {
        axis->setRange(frame_.fromMs, frame_.toMs);
        axis->setTicker(ticker);
        axis->setBasePen(axis->tickLabels() || axis->axisType() == QCPAxis::atBottom ? QPen(color(Tone::Border))
                                                                                     : Qt::NoPen);
        axis->setTickLabelColor(color(Tone::Muted));
        axis->grid()->setPen(QPen(color(Tone::Rule)));
    }
}

void TimelinePlot::arrangeTrack(const Track& track, const QRect& area) {
    placeRect(*track.rect, area);
    double top = ceilingOf(track).value_or(1);
    for (const auto& [graph, analysis] :
         {std::pair(track.graph, scene.timeline->analysis), std::pair(track.earlier, scene.timeline->earlier)}) {
        if (analysis) {
            const Series& series = analysis->tracks().*track.series;
            setSteps(*graph, series, analysis->statistics().durationMs, frame_);
            top = std::max(top, series.peak);
        }
    }
    track.rect->axis(QCPAxis::atLeft)->setRange(0, top * 1.07);
    const QColor line = color(track.series == &Tracks::running  ? Tone::Accent
                              : track.series == &Tracks::queued ? Tone::Muted
                              : track.series == &Tracks::cores  ? Tone::Blue
                                                                : Tone::Violet);
    track.graph->setPen(QPen(line));
    track.graph->setBrush(QColor(line.red(), line.green(), line.blue(), 48));
    track.earlier->setPen(QPen(color(Tone::Faint)));
    if (track.series == &Tracks::cores) {
        const RunAnalysis& analysis = *scene.timeline->analysis;
        setSteps(*track.machine, analysis.tracks().machineCores, analysis.statistics().durationMs, frame_);
        track.machine->setPen(Qt::NoPen);
        track.machine->setBrush(color(Tone::Border));
    }
}

void TimelinePlot::paintChart(QPainter& painter) const {
    const Timeline& timeline = *scene.timeline;
    int bottom = int(frame_.area.bottom());
    for (const Track& track : tracks_) {
        if (shows(track)) {
            paintTrackLabels(painter, track);
            bottom = track.rect->bottom();
        }
    }
    paintLegend(&painter, {sideMargin, bottom + trackSpacing}, size_.width() - (2 * sideMargin), timeline,
                scene.tracks);
    painter.setClipRect(QRectF(0, frame_.area.top(), size_.width(), frame_.area.height()));
    if (scene.lanes) {
        paintLanes(painter, timeline, frame_, scene.matches);
    }
    const double now = frame_.xOf(timeline.analysis->statistics().durationMs);
    if (timeline.live && now >= frame_.area.left()) {
        painter.fillRect(QRectF(now, frame_.area.top(), 1, frame_.area.height()), color(Tone::Accent));
    }
}

void TimelinePlot::paintTrackLabels(QPainter& painter, const Track& track) const {
    const RunAnalysis& analysis = *scene.timeline->analysis;
    const QRect area = track.rect->rect();
    QString note = tr("peak %1").arg(amountText(track.series, (analysis.tracks().*track.series).peak));
    if (const std::optional<double> ceiling = ceilingOf(track)) {
        note += track.series == &Tracks::cores ? tr(" of %1").arg(*ceiling) : tr(", limit %1").arg(*ceiling);
        const double y = std::round(track.rect->axis(QCPAxis::atLeft)->coordToPixel(*ceiling));
        painter.setPen(QPen(color(Tone::Muted), 1, Qt::DashLine));
        painter.drawLine(QLineF(area.left(), y, area.right(), y));
    }
    QFont font = smallFont();
    const QRect room(sideMargin, area.top(), area.left() - sideMargin, area.height());
    painter.setFont(font);
    painter.setPen(color(Tone::Text));
    painter.drawText(room, Qt::AlignTop | Qt::TextDontClip, track.title);
    font.setPixelSize(11);
    painter.setFont(font);
    painter.setPen(color(Tone::Muted));
    painter.drawText(room, Qt::AlignBottom | Qt::TextDontClip, note);
}

void TimelinePlot::paintHighlights(QPainter& painter) const {
    const Timeline& timeline = *scene.timeline;
    painter.setClipRect(QRectF(0, frame_.area.top(), size_.width(), frame_.area.height()));
    for (const int index : {scene.hovered == scene.selected ? -1 : scene.hovered, scene.selected}) {
        if (index < 0 || timeline.bars[index].lane < 0) {
            continue;
        }
        const Bar& bar = timeline.bars[index];
        QRectF mark = frame_.laneRect(bar.lane);
        mark.setHeight(std::max(mark.height(), 2.0));
        QColor wash = color(index == scene.selected ? Tone::Accent : Tone::Faint);
        wash.setAlphaF(0.14F);
        painter.fillRect(QRectF(0, mark.top(), size_.width(), mark.height()), wash);
        if (timeline.grouping == Grouping::BySlot && bar.endMs >= frame_.fromMs && bar.firstMs <= frame_.toMs) {
            mark.setLeft(std::max(mark.left(), frame_.xOf(bar.firstMs)));
            mark.setRight(std::min(frame_.area.right(), frame_.xOf(bar.endMs)));
            painter.setPen(color(index == scene.selected ? Tone::Text : Tone::Faint));
            painter.drawRect(mark.adjusted(-1, 1, 0, -2));
        }
    }
    if (scene.selected >= 0) {
        paintCauses(painter, timeline, frame_, scene.selected);
    }
}

void TimelinePlot::repaintHighlights() {
    layer("overlay")->replot();
}

QString TimelinePlot::readingAt(QPoint position) const {
    const double ms = frame_.msAt(position.x());
    if (!scene.tracks || position.y() < frame_.area.bottom() || ms < frame_.fromMs ||
        ms > scene.timeline->analysis->statistics().durationMs) {
        return {};
    }
    QStringList lines{tr("At %1").arg(durationText(ms))};
    for (const Track& track : tracks_) {
        if (shows(track)) {
            lines << track.title + ": " +
                         amountText(track.series, (scene.timeline->analysis->tracks().*track.series).at(ms));
        }
    }
    if (const Tracks& tracks = scene.timeline->analysis->tracks(); !tracks.machineCores.atMs.empty()) {
        lines << tr("CPU cores of other programs: ") +
                     amountText(&Tracks::cores, tracks.machineCores.at(ms) - tracks.cores.at(ms));
    }
    return lines.join('\n');
}

} // namespace millrace::ui
