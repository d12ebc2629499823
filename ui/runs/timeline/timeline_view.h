#pragma once

#include "ui/runs/timeline/timeline.h"

#include <QSet>
#include <QWidget>

class QScrollBar;

namespace millrace::ui {

class TimelinePlot;

/// The chart of a run, to zoom, pan, search and select in. An evaluation of -1 means none.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(bool tracks = true);

    /// Null until there is one. Zoom and selection last for as long as the run is the same.
    const TimelinePtr& timeline() const;
    void setTimeline(TimelinePtr timeline);

    int selected() const;
    void select(int evaluation);

    /// Opens a bar into its steps and requests, or closes it.
    void toggle(int evaluation);

    /// Shows every row at once, however thin, instead of scrolling.
    void setSqueezed(bool squeezed);

    /// A factor above 1 zooms in, around the selection if that is in view.
    void zoom(double factor);
    void fit();

    /// Dims the evaluations whose names lack the text, and returns how many have it.
    int search(const QString& text);
    void selectNextMatch();

    const CoordinateFrame& frame() const;

    /// Where a moment of an evaluation is, in this widget.
    QPoint positionOf(int evaluation, double ms) const;
    QString hoverTextAt(const QPoint& position) const;

signals:
    void selectionChanged(int evaluation);
    void activated(int evaluation);
    void stepActivated(const QString& query, const QString& step);
    void crowdedChanged(bool crowded); ///< Whether there are more rows than fit with their labels.

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QPoint from;
        double fromMs = 0;
        int firstLane = 0;
        bool moved = false;
    };

    void useMouse(const QMouseEvent& event);
    void useWheel(QWheelEvent& event);
    void zoomAround(double ms, double factor);
    void showRange(double fromMs, double lengthMs);
    void selectInLane(int step);
    void selectBeside(int step);
    void hover(int evaluation);
    void arrange();

    TimelinePlot* plot_;
    QScrollBar* scroll_;
    TimelinePtr closed_; ///< The one that was given, with no bar open.
    QSet<int> opened_;
    QString searched_;
    std::optional<Drag> drag_;
    bool following_ = true; ///< A live run keeps its running rows in view, until the user looks elsewhere.
    bool crowded_ = false;
};

} // namespace millrace::ui
