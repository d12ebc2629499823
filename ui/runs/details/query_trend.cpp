#include "ui/runs/details/query_trend.h"

#include "model/wording.h"
#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/labels.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace millrace::ui {
namespace {

constexpr int titleHeight = 18;
constexpr int chartHeight = 7 * gap;

QString describe(const TrendPoint& point) {
    return QueryTrend::tr("Run %1: %2, %3")
        .arg(QString::number(point.run), durationText(point.durationMs), countText(point.rows, "row", "rows"));
}

} // namespace

QueryTrend::QueryTrend() {
    setAccessibleName(tr("This query in past runs"));
    setFixedHeight(2 * chartHeight);
    hide();
}

void QueryTrend::setPoints(std::vector<TrendPoint> points, qint64 shownRun) {
    points_ = std::move(points);
    shownRun_ = shownRun;
    QStringList lines;
    std::ranges::transform(points_, std::back_inserter(lines), describe);
    setAccessibleDescription(lines.join('\n'));
    setVisible(points_.size() > 1);
    update();
}

QRectF QueryTrend::columnOf(size_t point) const {
    const double step = std::floor(std::min(double(width()) / double(points_.size()), 3.0 * gap));
    return {step * double(points_.size() - 1 - point), 0, step, double(height())};
}

bool QueryTrend::event(QEvent* event) {
    const auto* help = dynamic_cast<QHelpEvent*>(event);
    for (size_t point = 0; help != nullptr && point < points_.size(); ++point) {
        if (columnOf(point).contains(help->pos())) {
            QToolTip::showText(help->globalPos(), plainToolTip(describe(points_[point])), this);
            return true;
        }
    }
    return QWidget::event(event);
}

void QueryTrend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(smallFont());
    const auto paintChart = [&](int top, const QString& title, Tone tone, auto figure, auto text) {
        const double most = std::max(1.0, figure(std::ranges::max(points_, {}, figure)));
        const QRect heading(0, top, width(), titleHeight);
        painter.setPen(color(Tone::Muted));
        painter.drawText(heading, Qt::AlignLeft, title);
        painter.drawText(heading, Qt::AlignRight, tr("most %1").arg(text(most)));
        const double room = chartHeight - titleHeight - gap;
        for (size_t point = 0; point < points_.size(); ++point) {
            const double height = std::max(1.0, std::round(room * figure(points_[point]) / most));
            const QRectF column = columnOf(point);
            QColor fill = color(tone);
            fill.setAlphaF(points_[point].run == shownRun_ ? 1 : 0.4F);
            painter.fillRect(QRectF(column.left(), top + titleHeight + room - height, column.width() - 2, height),
                             fill);
        }
    };
    paintChart(
        0, tr("Duration, last %1 runs").arg(points_.size()), Tone::Accent,
        [](const TrendPoint& point) { return point.durationMs; }, durationText);
    paintChart(
        chartHeight, tr("Rows"), Tone::Blue, [](const TrendPoint& point) { return double(point.rows); },
        [](double rows) { return countText(qint64(rows)); });
}

} // namespace millrace::ui
