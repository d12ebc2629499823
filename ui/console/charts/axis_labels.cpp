#include "ui/console/charts/axis_labels.h"

#include "ui/kit/text/wording.h"
#include "ui/kit/theme/theme.h"

#include <qcustomplot.h>

namespace millrace::ui {
namespace {

using Scale = kql::Chart::Axis::Scale;

struct Unit {
    double size;
    const char* suffix;
};

Unit unitFor(double amount, Scale scale) {
    static const std::vector<Unit> times = {{86'400, " d"}, {3600, " h"},  {60, " min"},
                                            {1, " s"},      {1e-3, " ms"}, {1e-6, " µs"}};
    static const std::vector<Unit> numbers = {{1e12, " T"}, {1e9, " G"}, {1e6, " M"}, {1, ""}};
    const std::vector<Unit>& units = scale == Scale::Duration ? times : numbers;
    const auto found = std::ranges::find_if(units, [&](const Unit& unit) { return std::abs(amount) >= 2 * unit.size; });
    return found == units.end() ? units.back() : *found;
}

QString amountText(double amount, const Unit& unit, int digits) {
    const QLocale english(QLocale::English);
    const double count = QString::number(amount / unit.size, 'g', digits).toDouble();
    return english.toString(count, std::abs(count) < 1e15 ? 'f' : 'g', QLocale::FloatingPointShortest) + unit.suffix;
}

QDateTime momentAt(double seconds) {
    return QDateTime::fromMSecsSinceEpoch(std::llround(seconds * 1000), Qt::UTC);
}

class NumberTicker : public QCPAxisTicker {
public:
    NumberTicker(const QCPAxis& axis, Scale scale, bool wholeSteps)
        : axis_(axis), scale_(scale), wholeSteps_(wholeSteps) {}

protected:
    double getTickStep(const QCPRange& range) override {
        const QSize room = axis_.axisRect()->outerRect().size();
        const int count =
            std::clamp(axis_.orientation() == Qt::Horizontal ? room.width() / 110 : room.height() / 55, 2, 10);
        unit_ = unitFor(std::max(std::abs(range.lower), std::abs(range.upper)), scale_);
        const double exact = range.size() / unit_.size / count;
        double magnitude = 1;
        const double mantissa = getMantissa(exact, &magnitude);
        const double step = pickClosest(mantissa, {1, 2, 5, 10}) * magnitude * unit_.size;
        return wholeSteps_ ? std::max(step, 1.0) : step;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        const bool isYear = wholeSteps_ && tick < 10'000;
        return tick == 0 ? "0" : amountText(tick, unit_, 10).remove(isYear ? "," : "");
    }

private:
    const QCPAxis& axis_;
    Scale scale_;
    bool wholeSteps_;
    Unit unit_{1, ""};
};

class DateTimeTicker : public QCPAxisTickerDateTime {
public:
    explicit DateTimeTicker(const QCPAxis& axis) : axis_(axis) { setDateTimeSpec(Qt::UTC); }

protected:
    double getTickStep(const QCPRange& range) override {
        setTickCount(std::clamp(axis_.axisRect()->outerRect().width() / 140, 2, 10));
        const double step = QCPAxisTickerDateTime::getTickStep(range);
        constexpr double day = 86'400;
        setDateTimeFormat(step >= 360 * day  ? "yyyy"
                          : step >= 28 * day ? "yyyy-MM"
                          : step >= day      ? "yyyy-MM-dd"
                          : step >= 60       ? "HH:mm\nyyyy-MM-dd"
                          : step >= 1        ? "HH:mm:ss\nyyyy-MM-dd"
                                             : "HH:mm:ss.zzz");
        // The base class would move each tick to the origin's time of day in the machine's zone.
        byMonth_ = step >= 28 * day ? qRound(step / (30.4375 * day)) : 0;
        mDateStrategy = dsNone;
        return step;
    }

    QVector<double> createTickVector(double step, const QCPRange& range) override {
        QVector<double> ticks = QCPAxisTickerDateTime::createTickVector(step, range);
        for (double& tick : ticks) {
            const QDate near = momentAt(tick).date().addDays(15);
            tick = byMonth_ > 0 ? double(QDate(near.year(), near.month(), 1).startOfDay(Qt::UTC).toSecsSinceEpoch())
                                : tick;
        }
        return ticks;
    }

private:
    const QCPAxis& axis_;
    int byMonth_ = 0;
};

class CategoryTicker : public QCPAxisTicker {
public:
    CategoryTicker(const QCPAxis& axis, const QStringList& categories) : axis_(axis) {
        const int most = axis.orientation() == Qt::Horizontal ? 24 : 48;
        for (const QString& category : categories) {
            labels_ << (category.isEmpty() ? "(empty)" : shortened(category, most));
            widest_ = std::max(widest_, QFontMetrics(smallFont()).horizontalAdvance(labels_.last()));
        }
    }

protected:
    double getTickStep(const QCPRange& range) override {
        const QSize room = axis_.axisRect()->outerRect().size();
        const double fitting = axis_.orientation() == Qt::Horizontal ? (room.width() - (10.0 * gap)) / (widest_ + gap)
                                                                     : (room.height() - (6.0 * gap)) / (2 * gap);
        return std::max(1.0, std::ceil(range.size() / std::max(1.0, fitting)));
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return labels_.value(qRound(tick));
    }

private:
    const QCPAxis& axis_;
    QStringList labels_;
    int widest_ = 0;
};

} // namespace

QString valueText(double value, Scale scale, const QStringList& categories) {
    switch (scale) {
    case Scale::Category:
        return categories.value(qRound(value));
    case Scale::Moment:
        return momentAt(value).toString("yyyy-MM-dd HH:mm:ss").remove(" 00:00:00");
    case Scale::Duration:
        return amountText(value, unitFor(value, scale), 4);
    default:
        return amountText(value, {1, ""}, 12);
    }
}

QSharedPointer<QCPAxisTicker> tickerFor(const QCPAxis& axis, Scale scale, const QStringList& categories,
                                        bool wholeSteps) {
    if (scale == Scale::Category) {
        return QSharedPointer<CategoryTicker>::create(axis, categories);
    }
    if (scale == Scale::Moment) {
        return QSharedPointer<DateTimeTicker>::create(axis);
    }
    return QSharedPointer<NumberTicker>::create(axis, scale, wholeSteps && scale == Scale::Number);
}

QString shortened(const QString& text, int most) {
    const QString line = printable(text).simplified();
    return line.size() <= most ? line : line.first(most * 2 / 3) + "…" + line.last(most / 3 - 1);
}

} // namespace millrace::ui
