#pragma once

#include "runtime/partitions/overview.h"

#include <qcustomplot.h>

namespace millrace::ui {

/// A bar for the rows of each partition.
class TallyChart : public QCustomPlot {
public:
    TallyChart();

    void present(std::vector<partitions::Tally> tallies);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// As many as fit side by side.
    void labelBars();

    std::vector<partitions::Tally> tallies_;
};

} // namespace millrace::ui
