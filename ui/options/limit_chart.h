#pragma once

#include "runtime/load/history/limit_findings.h"

#include <qcustomplot.h>

namespace millrace::ui {

/// Duration against the limit, on an axis on which each doubling is one step.
class LimitChart : public QCustomPlot {
public:
    LimitChart();

    void present(const LimitFindings& findings, int limit);

    /// The limit nearest to a position.
    int limitAt(QPoint position) const;

private:
    QCPGraph* addSeries(const QString& name, const QColor& color, Qt::PenStyle line,
                        QCPScatterStyle::ScatterShape shape);
    void mark(int limit, const QPen& pen, const QString& text);
};

} // namespace millrace::ui
