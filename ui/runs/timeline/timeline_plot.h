#pragma once

#include "ui/runs/timeline/lane_painting.h"

#include <qcustomplot.h>

namespace millrace::ui {

/// The chart of a run, on a screen or on paper: an axis of time, the lanes, the tracks under them, and the legend.
class TimelinePlot : public QCustomPlot {
public:
    /// What it shows. The view changes it, and then calls `arrange`.
    struct Scene {
        TimelinePtr timeline;
        std::optional<QCPRange> zoom; ///< Empty for the whole run.
        int firstLane = 0;
        bool squeezed = false;
        std::optional<double> laneHeight; ///< In place of one that suits the room.
        bool lanes = true;
        bool tracks = true;
        Matches matches;
        int selected = -1;
        int hovered = -1;
    };

    TimelinePlot();

    Scene scene;

    /// Lays the scene out in that size, with the theme's colours. It does not paint.
    void arrange(QSize size);
    const CoordinateFrame& frame() const { return frame_; }

    /// The height of all but the lanes, at a width.
    int marginsHeight(int width) const;

    /// The range in which the whole run and its captions show.
    QCPRange wholeRange() const;

    /// Repaints only the highlights of the selection and the pointer.
    void repaintHighlights();

    /// What the tracks read at a position. Empty if they are not there.
    QString readingAt(QPoint position) const;

private:
    class PaintLayer;
    struct Track {
        QString title;
        Series Tracks::* series;
        QCPAxisRect* rect;
        QCPGraph* machine; ///< Beneath the run's own CPU use, that of all processes.
        QCPGraph* graph;
        QCPGraph* earlier;
    };

    void addTrack(const QString& title, Series Tracks::* series);
    bool shows(const Track& track) const;
    std::optional<double> ceilingOf(const Track& track) const;
    void arrangeTrack(const Track& track, const QRect& area);
    void placeRect(QCPAxisRect& rect, const QRect& area);
    void paintChart(QPainter& painter) const;
    void paintHighlights(QPainter& painter) const;
    void paintTrackLabels(QPainter& painter, const Track& track) const;

    CoordinateFrame frame_;
    QSize size_;
    std::vector<Track> tracks_;
    TimelinePtr measured_;
    int labelsWidth_ = 0;
};

} // namespace millrace::ui
