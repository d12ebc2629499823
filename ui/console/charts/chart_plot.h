#pragma once

#include "model/kql/chart.h"

#include <qcustomplot.h>

namespace millrace::ui {

/// Draws the chart of a KQL query in the theme's colours, and names the point under the mouse.
class ChartPlot : public QCustomPlot {
public:
    ChartPlot();

    const kql::Chart& chart() const { return chart_; }
    void setChart(kql::Chart chart);

protected:
    bool event(QEvent* event) override;
    void updateLayout() override;

private:
    void build();
    void addHeading(const QString& text, const QFont& font);
    void addLegend();
    void addPanel(size_t first, size_t count, bool isLast);
    QCPAbstractPlottable* addBars(size_t series, int place, int places, QCPAxis* keys, QCPAxis* values);
    QCPAbstractPlottable* addPoints(size_t series, QCPAxis* keys, QCPAxis* values);
    void describe(const QHelpEvent& event);

    kql::Chart chart_;
    double keyStep_ = 1; ///< The least distance between two keys.
};

} // namespace millrace::ui
