#pragma once

#include "model/runs/advice/trend.h"

#include <QWidget>

namespace millrace::ui {

/// One query's duration and rows over its last runs, as two rows of columns. The run that is shown is at the right.
class QueryTrend : public QWidget {
    Q_OBJECT

public:
    QueryTrend();

    /// Newest first. With fewer than two, it hides.
    void setPoints(std::vector<TrendPoint> points, qint64 shownRun);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QRectF columnOf(size_t point) const;

    std::vector<TrendPoint> points_;
    qint64 shownRun_ = 0;
};

} // namespace millrace::ui
