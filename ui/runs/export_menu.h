#pragma once

#include "ui/runs/timeline/timeline.h"

#include <QMenu>

namespace millrace::ui {

class Banner;
class RunMonitor;

/// The kinds of report. Each asks for a file, and has `millrace report` write it while the window goes on.
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    /// `shown` gives what is to be reported on, and the banner tells how it went.
    ExportMenu(const RunMonitor& monitor, std::function<TimelinePtr()> shown, Banner& banner, QWidget* parent);

private:
    void askForFile(const QString& kind, const QString& suffix);
    void write(const Timeline& timeline, const QString& file);

    const RunMonitor& monitor_;
    std::function<TimelinePtr()> shown_;
    Banner& banner_;
    QString folder_;
};

} // namespace millrace::ui
