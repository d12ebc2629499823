#pragma once

#include "runtime/load/history/limit_findings.h"
#include "ui/kit/jobs/job.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace millrace {
class Dataflow;
}

namespace millrace::ui {

class LimitChart;
class Subcommand;

/// How the options get a dataflow measured: the program to run, and what saves the dataflow first or returns false.
struct MeasureContext {
    QString program;
    std::function<bool()> save;
};

/// Under the slider: the estimated and the measured duration at each limit, and the button that measures.
class LimitPanel : public QWidget {
    Q_OBJECT

public:
    LimitPanel(const Dataflow& dataflow, MeasureContext measureContext);

    void setLimit(int limit);

signals:
    void limitPicked(int limit);

private:
    void load();
    void present();
    void toggleMeasuring();
    void endMeasuring(const QString& error);

    QString folder_;
    MeasureContext measureContext_;
    LimitFindings findings_;
    int limit_ = 1;
    QString progress_;
    LimitChart* chart_;
    QLabel* note_;
    QLabel* error_;
    QPushButton* measure_;
    Subcommand* measuring_ = nullptr;
    Job job_;
};

} // namespace millrace::ui
