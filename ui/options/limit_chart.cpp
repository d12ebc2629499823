#include "ui/options/limit_chart.h"

#include "model/schedule/scheduler.h"
#include "ui/kit/charts/chart_style.h"
#include "ui/kit/charts/duration_ticks.h"
#include "ui/kit/theme/theme.h"

namespace millrace::ui {
namespace {

class DurationTicker : public QCPAxisTicker {
public:
    explicit DurationTicker(double axisMs) : axisMs_(axisMs) { setTickCount(3); }

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tickText(tick, axisMs_, axisMs_ / 3);
    }

private:
    double axisMs_;
};

} // namespace

LimitChart::LimitChart() {
    setAccessibleName(tr("Duration at each limit"));
    setFixedHeight(20 * gap);
    styleAsChart(*this);
    setCursor(Qt::PointingHandCursor);
    xAxis->setScaleType(QCPAxis::stLogarithmic);
    auto* side = new QCPLayoutInset;
    side->setMinimumSize(13 * gap, 0);
    side->addElement(legend, Qt::AlignTop | Qt::AlignLeft);
    plotLayout()->addElement(0, 1, side);
    plotLayout()->setColumnStretchFactor(1, 0.001);
    legend->setVisible(true);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setFont(smallFont());
    legend->setTextColor(color(Tone::Muted));
    legend->setIconSize(3 * gap, 2 * gap);
}

QCPGraph* LimitChart::addSeries(const QString& name, const QColor& color, Qt::PenStyle line,
                                QCPScatterStyle::ScatterShape shape) {
    QCPGraph* series = addGraph();
    series->setName(name);
    series->setPen(QPen(color, 1.5, line));
    series->setLineStyle(line == Qt::NoPen ? QCPGraph::lsNone : QCPGraph::lsLine);
    series->setScatterStyle({shape, color, color, 7});
    return series;
}

void LimitChart::mark(int limit, const QPen& pen, const QString& text) {
    auto* line = new QCPItemStraightLine(this);
    line->point1->setCoords(limit, 0);
    line->point2->setCoords(limit, 1);
    line->setPen(pen);
    auto* label = new QCPItemText(this);
    const bool leftwards = xAxis->range().upper < 2.2 * limit;
    label->position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    label->position->setCoords(limit, pen.style() == Qt::SolidLine ? 0 : 0.14);
    label->setPositionAlignment(Qt::AlignTop | (leftwards ? Qt::AlignRight : Qt::AlignLeft));
    label->setPadding({4, 0, 4, 0});
    label->setText(text);
    label->setFont(smallFont());
    label->setColor(pen.color());
}

void LimitChart::present(const LimitFindings& findings, int limit) {
    clearPlottables();
    clearItems();
    int highest = std::max(8, findings.evaluations);
    const auto fill = [](QCPGraph* series, const auto& points, auto value) {
        for (const auto& point : points) {
            series->addData(point.limit, point.*value);
        }
        if (points.empty()) {
            series->removeFromLegend();
        }
    };
    for (const Trial& trial : findings.trials) {
        highest = std::max(highest, trial.limit);
    }
    highest = std::min<int>(std::bit_ceil(unsigned(highest)), maxConcurrencyLimit);
    // Past the number of evaluations all limits are alike, so the right edge stands for them.
    std::vector<Estimate> runs = findings.runs;
    std::ranges::for_each(runs, [&](Estimate& run) { run.limit = std::min(run.limit, highest); });
    fill(addSeries(tr("Estimate"), color(Tone::Accent), Qt::DashLine, QCPScatterStyle::ssNone), findings.curve,
         &Estimate::durationMs);
    fill(addSeries(tr("Runs"), color(Tone::Blue), Qt::NoPen, QCPScatterStyle::ssDisc), runs, &Estimate::durationMs);
    fill(addSeries(tr("Measured"), color(Tone::Text), Qt::SolidLine, QCPScatterStyle::ssDiamond), findings.trials,
         &Trial::durationMs);
    fill(addSeries(tr("CPU time"), color(Tone::Violet), Qt::DotLine, QCPScatterStyle::ssTriangle), findings.trials,
         &Trial::cpuMs);

    const auto limits = QSharedPointer<QCPAxisTickerText>::create();
    for (int tick = 1; tick < highest; tick *= 2) {
        limits->addTick(tick, QString::number(tick));
    }
    limits->addTick(highest, QString::number(highest) + (highest < maxConcurrencyLimit ? "+" : ""));
    xAxis->setTicker(limits);
    xAxis->setRange(0.92, highest * 1.1);
    yAxis->rescale();
    yAxis->setRange(0, 1.1 * yAxis->range().upper);
    yAxis->setTicker(QSharedPointer<DurationTicker>::create(yAxis->range().upper));
    if (!findings.curve.empty()) {
        mark(knee(findings.curve).limit, QPen(color(Tone::Muted), 1, Qt::DotLine), tr("stops helping"));
    }
    mark(std::min(limit, highest), QPen(color(Tone::Accent)), tr("your limit"));
    setBufferDevicePixelRatio(devicePixelRatioF());
    replot(rpQueuedReplot);
}

int LimitChart::limitAt(QPoint position) const {
    return qRound(std::clamp(xAxis->pixelToCoord(position.x()), 1.0, xAxis->range().upper / 1.1));
}

} // namespace millrace::ui
