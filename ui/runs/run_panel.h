#pragma once

#include "ui/runs/timeline/timeline_updater.h"

#include <QWidget>

class QLabel;
class QStackedWidget;
class QToolButton;

namespace millrace::ui {

class Actions;
class Banner;
class GlyphLabel;
class Notice;
class TimelineView;

/// One run: a line of its figures over its Gantt, which keeps growing while the run goes.
class RunPanel : public QWidget {
    Q_OBJECT

public:
    explicit RunPanel(const Actions& actions);

    /// `expectedMs` is how long a run that is going may take in all.
    void showRun(const RunPtr& run, Moment expectedMs);
    /// That in which so many bars show with their labels.
    static int heightFor(qsizetype bars);

    void showStarting();
    void showNoRuns();

signals:
    void queryActivated(const QString& query);
    void stepActivated(const QString& query, const QString& step);

private:
    void showError();
    void present(const TimelinePtr& timeline);

    const Actions& actions_;
    Moment expectedMs_;
    QStackedWidget* pages_;
    Notice* notice_;
    QWidget* content_;
    GlyphLabel* glyph_;
    QLabel* title_;
    QLabel* figures_;
    QToolButton* cancel_;
    Banner* error_;
    QString shownError_;
    TimelineView* view_;
    TimelineUpdater updater_{*this};
};

} // namespace millrace::ui
