#include "ui/kit/charts/chart_style.h"

#include "ui/kit/theme/theme.h"

#include <qcustomplot.h>

namespace millrace::ui {

void styleAsChart(QCustomPlot& chart) {
    chart.setBackground(color(Tone::Surface));
    chart.setFocusPolicy(Qt::NoFocus);
    styleAxes(*chart.xAxis, *chart.yAxis);
}

void styleAxes(QCPAxis& keys, QCPAxis& values) {
    keys.grid()->setVisible(false);
    values.grid()->setPen(QPen(color(Tone::Rule)));
    values.grid()->setZeroLinePen(Qt::NoPen);
    values.grid()->setLayer("grid");
    for (QCPAxis* axis : {&keys, &values}) {
        axis->setBasePen(axis == &keys ? QPen(color(Tone::Border)) : Qt::NoPen);
        axis->setTickLabelFont(smallFont());
        axis->setTickLabelColor(color(Tone::Muted));
        axis->setLabelFont(smallFont());
        axis->setLabelColor(color(Tone::Muted));
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
    }
    keys.axisRect()->setMinimumMargins({0, gap, 0, 0});
}

} // namespace millrace::ui
