#include "ui/runs/duration_trend.h"

#include "model/wording.h"
#include "ui/kit/theme/status_style.h"
#include "ui/kit/widgets/labels.h"
#include "ui/runs/timeline/run_wording.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace millrace::ui {

DurationTrend::DurationTrend() {
    setAccessibleName(tr("Duration trend"));
    setFixedHeight(10 * gap);
    hide();
}

void DurationTrend::setRuns(std::vector<RunRecord> runs) {
    constexpr size_t mostRuns = 30;
    std::erase_if(runs, [](const RunRecord& run) { return !run.durationMs; });
    runs.resize(std::min(runs.size(), mostRuns));
    runs_ = std::move(runs);
    setVisible(runs_.size() > 1);
    update();
}

void DurationTrend::setChosen(qint64 id) {
    chosen_ = id;
    update();
}

QRectF DurationTrend::placeOf(size_t index) const {
    const QRectF area = rect().adjusted(2 * gap, 4 * gap - 2, -gap - 4, -gap);
    const double step = std::floor(std::min(area.width() / double(runs_.size()), 3.0 * gap));
    return {area.left() + (step * double(runs_.size() - 1 - index)), area.top(), step, area.height()};
}

const RunRecord* DurationTrend::runAt(QPointF position) const {
    for (size_t index = 0; index < runs_.size(); ++index) {
        if (placeOf(index).contains(position)) {
            return &runs_[index];
        }
    }
    return nullptr;
}

bool DurationTrend::event(QEvent* event) {
    if (const auto* help = dynamic_cast<QHelpEvent*>(event)) {
        const RunRecord* run = runAt(help->pos());
        QToolTip::showText(help->globalPos(),
                           run == nullptr
                               ? QString()
                               : plainToolTip(runTitle(*run) + ", " + durationText(run->durationMs.value_or(0))),
                           this);
        return true;
    }
    return QWidget::event(event);
}

void DurationTrend::paintEvent(QPaintEvent* /*event*/) {
    double longest = 1;
    for (const RunRecord& run : runs_) {
        longest = std::max(longest, run.durationMs.value_or(0));
    }
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, color(Tone::Border));
    painter.setFont(smallFont());
    painter.setPen(color(Tone::Muted));
    const QRect title(2 * gap, gap, width() - (3 * gap) - 4, 2 * gap);
    painter.drawText(title, Qt::AlignLeft, tr("Duration"));
    painter.drawText(title, Qt::AlignRight, tr("longest %1").arg(durationText(longest)));
    for (size_t index = 0; index < runs_.size(); ++index) {
        const RunRecord& run = runs_[index];
        QRectF bar = placeOf(index).adjusted(0, 0, -2, 0);
        bar.setTop(bar.bottom() - std::max(2.0, std::round(bar.height() * run.durationMs.value_or(0) / longest)));
        QColor fill = color(run.status == Status::Succeeded ? Tone::Accent : statusGlyph(run.status).tone);
        fill.setAlphaF(run.id == chosen_ ? 1 : 0.4F);
        painter.fillRect(bar, fill);
        if (run.status != Status::Succeeded) {
            painter.fillRect(bar, QBrush(color(Tone::Window), Qt::BDiagPattern));
        }
    }
}

void DurationTrend::mousePressEvent(QMouseEvent* event) {
    if (const RunRecord* run = runAt(event->position())) {
        emit chosen(run->id);
    }
}

} // namespace millrace::ui
