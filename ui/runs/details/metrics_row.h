#pragma once

#include "ui/runs/timeline/run_wording.h"

#include <QWidget>

class QLabel;

namespace millrace::ui {

/// The figures of a run, side by side.
class MetricsRow : public QWidget {
public:
    MetricsRow();

    void setMetrics(const std::vector<RunMetric>& metrics);

private:
    struct Labels {
        QLabel* name;
        QLabel* value;
        QLabel* note;
    };

    std::vector<Labels> labels_;
};

} // namespace millrace::ui
