#pragma once

#include "model/runs/run_record.h"

#include <QWidget>

namespace millrace::ui {

/// The durations of the last runs as a row of columns, the newest at the right.
class DurationTrend : public QWidget {
    Q_OBJECT

public:
    DurationTrend();

    /// Newest first.
    void setRuns(std::vector<RunRecord> runs);
    void setChosen(qint64 id);

signals:
    void chosen(qint64 id);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// The whole height that a run's column could have.
    QRectF placeOf(size_t index) const;
    const RunRecord* runAt(QPointF position) const;

    std::vector<RunRecord> runs_;
    qint64 chosen_ = 0;
};

} // namespace millrace::ui
