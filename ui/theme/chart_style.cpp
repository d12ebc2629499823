#include "ui/theme/chart_style.h"

#include "ui/theme/theme.h"

#include <qcustomplot.h>

namespace millrace::ui {

void styleAsChart(QCustomPlot& chart) {
    chart.setBackground(color(Tone::Surface));
    chart.setFocusPolicy(Qt::NoFocus);
    chart.xAxis->grid()->setVisible(false);
    chart.yAxis->grid()->setPen(QPen(color(Tone::Rule)));
    chart.yAxis->grid()->setZeroLinePen(Qt::NoPen);
    for (QCPAxis* axis : {chart.xAxis, chart.yAxis}) {
        axis->setBasePen(axis == chart.xAxis ? QPen(color(Tone::Border)) : Qt::NoPen);
        axis->setTickLabelFont(smallFont());
        axis->setTickLabelColor(color(Tone::Muted));
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
    }
    chart.axisRect()->setMinimumMargins({0, gap, 0, 0});
}

} // namespace millrace::ui
