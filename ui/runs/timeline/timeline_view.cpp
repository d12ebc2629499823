#include "ui/runs/timeline/timeline_view.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/runs/timeline/bar_details.h"
#include "ui/runs/timeline/cluster_lanes.h"
#include "ui/runs/timeline/run_wording.h"
#include "ui/runs/timeline/timeline_plot.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QToolTip>

namespace millrace::ui {

TimelineView::TimelineView(bool tracks) : plot_(new TimelinePlot), scroll_(new QScrollBar(Qt::Vertical)) {
    setAccessibleName(tr("Timeline"));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(11 * gap);
    QBoxLayout* layout = row(this, 0, 0);
    layout->addWidget(plot_, 1);
    layout->addWidget(scroll_);
    scroll_->hide();
    plot_->scene.tracks = tracks;
    plot_->setFocusPolicy(Qt::NoFocus);
    plot_->installEventFilter(this);
    connect(scroll_, &QScrollBar::valueChanged, this, &TimelineView::arrange);
    connect(scroll_, &QScrollBar::actionTriggered, this, [this] { following_ = false; });
    arrange();
}

const TimelinePtr& TimelineView::timeline() const {
    return plot_->scene.timeline;
}

const CoordinateFrame& TimelineView::frame() const {
    return plot_->frame();
}

int TimelineView::selected() const {
    return plot_->scene.selected;
}

void TimelineView::setTimeline(TimelinePtr next) {
    TimelinePlot::Scene& scene = plot_->scene;
    const TimelinePtr last = std::exchange(closed_, std::move(next));
    scene.timeline = closed_;
    const bool sameRun = last && last->analysis->run().id == timeline()->analysis->run().id &&
                         last->bars.size() <= timeline()->bars.size();
    if (!sameRun) {
        opened_.clear();
        scene.zoom.reset();
        scene.selected = scene.hovered = -1;
        following_ = true;
        const QSignalBlocker quiet(scroll_);
        scroll_->setValue(0);
    }
    scene.timeline = withOpened(closed_, opened_);
    search(searched_);
    const auto running = std::ranges::find(timeline()->bars, Status::Running, &Bar::status);
    if (following_ && running != timeline()->bars.end() && timeline()->grouping == Grouping::ByQuery) {
        scroll_->setValue(running->lane - 1);
    }
}

void TimelineView::select(int evaluation) {
    if (std::exchange(plot_->scene.selected, evaluation) == evaluation) {
        return;
    }
    if (evaluation >= 0 && timeline()->bars.at(evaluation).lane >= 0) {
        const Bar& bar = timeline()->bars.at(evaluation);
        following_ = false;
        scroll_->setValue(std::clamp(scroll_->value(), bar.lane + 1 - std::max(scroll_->pageStep(), 1), bar.lane));
        if (const double length = frame().toMs - frame().fromMs;
            bar.endMs < frame().fromMs || bar.firstMs > frame().toMs) {
            showRange(bar.startMs() - (length / 4), length);
        }
    }
    arrange();
    emit selectionChanged(evaluation);
}

void TimelineView::toggle(int evaluation) {
    if (evaluation < 0 || !closed_->bars.at(evaluation).opens) {
        return;
    }
    if (!opened_.remove(evaluation)) {
        opened_.insert(evaluation);
    }
    following_ = false;
    plot_->scene.timeline = withOpened(closed_, opened_);
    arrange();
}

void TimelineView::setSqueezed(bool squeezed) {
    plot_->scene.squeezed = squeezed;
    arrange();
}

void TimelineView::zoom(double factor) {
    const double middle = (frame().fromMs + frame().toMs) / 2;
    const double chosen =
        selected() < 0 ? middle
                       : std::midpoint(timeline()->bars[selected()].startMs(), timeline()->bars[selected()].endMs);
    zoomAround(chosen >= frame().fromMs && chosen <= frame().toMs ? chosen : middle, factor);
}

void TimelineView::fit() {
    plot_->scene.zoom.reset();
    arrange();
}

void TimelineView::zoomAround(double ms, double factor) {
    constexpr double shortestMs = 0.05;
    const double length = frame().toMs - frame().fromMs;
    const double next = std::max(length / factor, shortestMs);
    showRange(ms - ((ms - frame().fromMs) * next / length), next);
}

void TimelineView::showRange(double fromMs, double lengthMs) {
    if (!timeline()) {
        return;
    }
    const double wholeMs = plot_->wholeRange().upper;
    if (lengthMs >= 0.999 * wholeMs) {
        return fit();
    }
    const double lower = std::clamp(fromMs, 0.0, wholeMs - lengthMs);
    plot_->scene.zoom = QCPRange(lower, lower + lengthMs);
    arrange();
}

int TimelineView::search(const QString& text) {
    searched_ = text;
    Matches& matches = plot_->scene.matches;
    matches.clear();
    if (timeline() && !text.isEmpty()) {
        for (int evaluation = 0; evaluation < timeline()->analysis->size(); ++evaluation) {
            const EvaluationRecord& record = timeline()->analysis->at(evaluation);
            matches.push_back(record.name().contains(text, Qt::CaseInsensitive) ||
                              record.query.contains(text, Qt::CaseInsensitive));
        }
    }
    arrange();
    return int(std::count(matches.begin(), matches.end(), true));
}

void TimelineView::selectNextMatch() {
    const Matches& matches = plot_->scene.matches;
    for (size_t step = 1; step <= matches.size(); ++step) {
        if (const size_t next = (selected() + step) % matches.size(); matches[next]) {
            return select(int(next));
        }
    }
}

QPoint TimelineView::positionOf(int evaluation, double ms) const {
    return {qFloor(frame().xOf(ms)), qRound(frame().laneRect(timeline()->bars.at(evaluation).lane).center().y())};
}

QString TimelineView::hoverTextAt(const QPoint& position) const {
    if (const Lane* lane = laneAt(*timeline(), frame(), position); lane != nullptr && lane->detail) {
        const double ms = frame().msAt(position.x());
        const double lanes = (position.y() - frame().area.top()) / frame().laneHeight;
        const Mark* mark = markAt(*lane->detail, ms, frame().msAt(position.x() + 3) - ms, lanes - std::floor(lanes));
        return mark != nullptr ? mark->hover : lane->detail->hover;
    }
    const int evaluation = barAt(*timeline(), frame(), position);
    if (evaluation < 0) {
        return plot_->readingAt(position);
    }
    const double ms = frame().msAt(position.x());
    return describe(*timeline(), evaluation,
                    segmentAt(timeline()->bars[evaluation], ms, frame().msAt(position.x() + 3) - ms));
}

bool TimelineView::eventFilter(QObject* watched, QEvent* event) {
    const QEvent::Type type = event->type();
    // The last is true when the window has moved to a screen of another density.
    if (type == QEvent::Resize || type == QEvent::Show ||
        (type == QEvent::Paint && !qFuzzyCompare(plot_->bufferDevicePixelRatio(), devicePixelRatioF()))) {
        arrange();
    } else if (!timeline()) {
        return false;
    } else if (const auto* mouse = dynamic_cast<QMouseEvent*>(event)) {
        useMouse(*mouse);
        return true;
    } else if (auto* wheel = dynamic_cast<QWheelEvent*>(event)) {
        useWheel(*wheel);
        return true;
    } else if (const auto* help = dynamic_cast<QHelpEvent*>(event)) {
        const QString text = hoverTextAt(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainToolTip(text), plot_);
        return true;
    } else if (type == QEvent::Leave) {
        hover(-1);
    }
    return QWidget::eventFilter(watched, event);
}

void TimelineView::useMouse(const QMouseEvent& event) {
    const int pointed = barAt(*timeline(), frame(), event.position());
    const Lane* lane = laneAt(*timeline(), frame(), event.position());
    const std::optional<Detail> detail = lane != nullptr ? lane->detail : std::nullopt;
    const bool isOnLabel = !detail && event.position().x() < frame().area.left();
    if (event.type() == QEvent::MouseButtonPress) {
        setFocus();
        drag_ = {event.pos(), frame().fromMs, scroll_->value()};
    } else if (event.type() == QEvent::MouseButtonDblClick && pointed >= 0) {
        detail && !detail->step.isEmpty() ? emit stepActivated(detail->query, detail->step) : emit activated(pointed);
    } else if (event.type() == QEvent::MouseButtonRelease) {
        if (drag_ && !drag_->moved) {
            select(pointed);
            toggle(isOnLabel ? pointed : -1);
        }
        drag_.reset();
        plot_->unsetCursor();
    } else if (!drag_) {
        hover(pointed);
    } else if (const QPoint moved = event.pos() - drag_->from;
               drag_->moved || moved.manhattanLength() >= QApplication::startDragDistance()) {
        drag_->moved = true;
        following_ = false;
        plot_->setCursor(Qt::ClosedHandCursor);
        const Drag drag = *drag_;
        const double length = frame().toMs - frame().fromMs;
        scroll_->setValue(drag.firstLane - int(moved.y() / frame().laneHeight));
        showRange(drag.fromMs - (moved.x() * length / frame().area.width()), length);
    }
}

void TimelineView::useWheel(QWheelEvent& event) {
    constexpr double notch = 120;
    const QPoint turn = event.angleDelta();
    const double length = frame().toMs - frame().fromMs;
    if (event.modifiers().testFlag(Qt::ControlModifier)) {
        zoomAround(std::max(frame().fromMs, frame().msAt(event.position().x())), std::pow(1.3, turn.y() / notch));
    } else if (event.modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y())) {
        showRange(frame().fromMs - (length * (turn.x() + turn.y()) / notch / 10), length);
    } else {
        QCoreApplication::sendEvent(scroll_, &event);
    }
}

void TimelineView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) {
        arrange();
    }
    QWidget::changeEvent(event);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (!timeline() || timeline()->lanes.empty()) {
        return QWidget::keyPressEvent(event);
    }
    const int key = event->key();
    const double length = frame().toMs - frame().fromMs;
    const int lanes = int(timeline()->lanes.size());
    const QHash<int, int> laneSteps{{Qt::Key_Up, -1},
                                    {Qt::Key_Down, 1},
                                    {Qt::Key_PageUp, -scroll_->pageStep()},
                                    {Qt::Key_PageDown, scroll_->pageStep()},
                                    {Qt::Key_Home, -lanes},
                                    {Qt::Key_End, lanes}};
    const int sideways = key == Qt::Key_Left ? -1 : key == Qt::Key_Right ? 1 : 0;
    if (laneSteps.contains(key)) {
        selectInLane(laneSteps[key]);
    } else if (sideways != 0 && event->modifiers().testFlag(Qt::ShiftModifier)) {
        selectBeside(sideways);
    } else if (sideways != 0) {
        showRange(frame().fromMs + (sideways * length / 8), length);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? 1 / 1.5 : 1.5);
    } else if (key == Qt::Key_Space) {
        toggle(selected());
    } else if (key == Qt::Key_0) {
        fit();
    } else if (key == Qt::Key_Z && selected() >= 0) {
        const Bar& bar = timeline()->bars[selected()];
        const double own = std::max(bar.durationMs.value_or(0), 1.0);
        showRange(bar.startMs() - (own / 4), 1.75 * own);
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && selected() >= 0) {
        emit activated(selected());
    } else if (key == Qt::Key_Escape && selected() >= 0) {
        select(-1);
    } else {
        QWidget::keyPressEvent(event);
    }
}

/// In a lane of many, the bar nearest in time. A lane that has none is passed over.
void TimelineView::selectInLane(int step) {
    const Timeline& shown = *timeline();
    const int last = int(shown.lanes.size()) - 1;
    const double ms = selected() < 0 ? frame().fromMs : shown.bars[selected()].startMs();
    const int onward = step < 0 && selected() >= 0 ? -1 : 1;
    int lane = std::clamp((selected() < 0 ? frame().firstLane - 1 : shown.bars[selected()].lane) + step, 0, last);
    for (; lane >= 0 && lane <= last; lane += onward) {
        if (const std::vector<int>& bars = shown.lanes[lane].bars; !bars.empty()) {
            return select(
                std::ranges::min(bars, {}, [&](int bar) { return std::abs(shown.bars[bar].startMs() - ms); }));
        }
    }
}

void TimelineView::selectBeside(int step) {
    if (selected() >= 0 && timeline()->bars[selected()].lane >= 0) {
        const std::vector<int>& bars = timeline()->lanes[timeline()->bars[selected()].lane].bars;
        const auto place = std::ranges::find(bars, selected()) - bars.begin();
        select(bars[std::clamp<std::ptrdiff_t>(place + step, 0, std::ssize(bars) - 1)]);
    }
}

void TimelineView::hover(int evaluation) {
    if (std::exchange(plot_->scene.hovered, evaluation) != evaluation) {
        plot_->repaintHighlights();
    }
}

void TimelineView::arrange() {
    if (timeline()) {
        const int height = plot_->height() - plot_->marginsHeight(plot_->width());
        const RowFit fit = fitRows(*timeline(), height, plot_->scene.squeezed);
        {
            const QSignalBlocker quiet(scroll_);
            scroll_->setRange(0, fit.maxFirstRow);
            scroll_->setPageStep(int(fit.visibleRows));
        }
        scroll_->setVisible(fit.maxFirstRow > 0);
        plot_->scene.firstLane = scroll_->value();
        if (const bool crowded = fitRows(*timeline(), height, false).maxFirstRow > 0; crowded != crowded_) {
            crowded_ = crowded;
            emit crowdedChanged(crowded);
        }
    }
    plot_->arrange(plot_->size());
    plot_->setBufferDevicePixelRatio(devicePixelRatioF());
    if (isVisible()) {
        plot_->replot(QCustomPlot::rpQueuedReplot);
    }
}

} // namespace millrace::ui
