#pragma once

class QCPAxis;
class QCustomPlot;

namespace millrace::ui {

/// The look of a small chart in a dialog: level grid lines, and quiet axes.
void styleAsChart(QCustomPlot& chart);

/// The same for one panel of a chart.
void styleAxes(QCPAxis& keys, QCPAxis& values);

} // namespace millrace::ui
