#include "ui/partitions/row_count_chart.h"

#include "model/wording.h"
#include "ui/kit/charts/chart_style.h"
#include "ui/kit/text/wording.h"
#include "ui/kit/widgets/labels.h"

#include <QToolTip>

namespace millrace::ui {
namespace {

class CountTicker : public QCPAxisTicker {
public:
    CountTicker() { setTickCount(3); }

protected:
    double getTickStep(const QCPRange& range) override { return std::ceil(QCPAxisTicker::getTickStep(range)); }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return countText(qRound64(tick));
    }
};

} // namespace

RowCountChart::RowCountChart() {
    setAccessibleName(tr("Rows in each partition"));
    styleAsChart(*this);
    yAxis->setTicker(QSharedPointer<CountTicker>::create());
}

void RowCountChart::present(std::vector<partitions::RowCount> rowCounts) {
    rowCounts_ = std::move(rowCounts);
    clearPlottables();
    const auto series = [this](Tone tone) {
        auto* bars = new QCPBars(xAxis, yAxis);
        bars->setPen(QPen(color(tone))); // So that a single row among millions still shows.
        bars->setBrush(color(tone));
        bars->setWidth(0.7);
        return bars;
    };
    QCPBars* loaded = series(Tone::Accent);
    QCPBars* frozen = series(Tone::Border);
    QCPBars* remainder = series(Tone::Warning);
    double most = 1;
    for (int at = 0; const partitions::RowCount& rowCount : rowCounts_) {
        QCPBars* bars = rowCount.frozen ? frozen : rowCount.label == remainderLabel ? remainder : loaded;
        bars->addData(at++, double(rowCount.rows));
        most = std::max(most, double(rowCount.rows));
    }
    xAxis->setRange(-0.6, double(rowCounts_.size()) - 0.4);
    yAxis->setRange(0, 1.08 * most);
    labelBars();
    setBufferDevicePixelRatio(devicePixelRatioF());
    replot(rpQueuedReplot);
}

void RowCountChart::labelBars() {
    constexpr int widestLabel = 16 * gap;
    const QFontMetrics metrics(smallFont());
    int widest = 1;
    for (const partitions::RowCount& rowCount : rowCounts_) {
        widest = std::clamp(metrics.horizontalAdvance(rowCount.label), widest, widestLabel);
    }
    const int count = int(rowCounts_.size());
    const int fitting = std::max(1, (width() - 8 * gap) / (widest + gap));
    const int step = std::max(1, (count + fitting - 1) / fitting);
    const auto labels = QSharedPointer<QCPAxisTickerText>::create();
    for (int at = (step - 1) / 2; at < count - (step - 1) / 2; at += step) {
        labels->addTick(at, metrics.elidedText(printable(rowCounts_[at].label), Qt::ElideMiddle, widestLabel));
    }
    xAxis->setTicker(labels);
}

bool RowCountChart::event(QEvent* event) {
    const auto* help = dynamic_cast<QHelpEvent*>(event);
    if (help == nullptr) {
        return QCustomPlot::event(event);
    }
    if (const int at = qRound(xAxis->pixelToCoord(help->x())); at >= 0 && at < std::ssize(rowCounts_)) {
        const QString text = rowCounts_[at].label + ": " + countText(rowCounts_[at].rows, tr("row"), tr("rows"));
        QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    }
    return true;
}

void RowCountChart::resizeEvent(QResizeEvent* event) {
    labelBars();
    QCustomPlot::resizeEvent(event);
}

} // namespace millrace::ui
