#pragma once

#include "runtime/load/partitions/overview.h"

#include <qcustomplot.h>

namespace millrace::ui {

/// A bar for the rows of each partition.
class RowCountChart : public QCustomPlot {
public:
    RowCountChart();

    void present(std::vector<partitions::RowCount> rowCounts);

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// As many as fit side by side.
    void labelBars();

    std::vector<partitions::RowCount> rowCounts_;
};

} // namespace millrace::ui
