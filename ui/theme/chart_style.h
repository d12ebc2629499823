#pragma once

class QCustomPlot;

namespace millrace::ui {

/// The look of a small chart in a dialog: level grid lines, and quiet axes.
void styleAsChart(QCustomPlot& chart);

} // namespace millrace::ui
