#include "model/dataflow/period.h"

namespace millrace {
namespace {

const QStringList words{"day", "week", "month", "quarter", "year"};

/// A Monday.
QDate dayZero() {
    return {1, 1, 1};
}

int daysIn(Period period) {
    return period == Period::Week ? 7 : 1;
}

int monthsIn(Period period) {
    return period == Period::Year ? 12 : period == Period::Quarter ? 3 : 1;
}

} // namespace

QString toString(Period period) {
    return words[int(period)];
}

std::optional<Period> periodFromString(const QString& word) {
    const qsizetype position = words.indexOf(word);
    return position < 0 ? std::nullopt : std::optional(Period(position));
}

int periodNumber(Period period, QDate day) {
    return period <= Period::Week ? int(dayZero().daysTo(day)) / daysIn(period)
                                  : ((12 * day.year()) + day.month() - 1) / monthsIn(period);
}

QDate firstDay(Period period, int number) {
    if (period <= Period::Week) {
        return dayZero().addDays(qint64(number) * daysIn(period));
    }
    const int months = number * monthsIn(period);
    return {months / 12, (months % 12) + 1, 1};
}

QString periodLabel(Period period, int number) {
    const QDate day = firstDay(period, number);
    switch (period) {
    case Period::Day:
        return day.toString(Qt::ISODate);
    case Period::Week: {
        int year = 0;
        const int week = day.weekNumber(&year);
        return QString::asprintf("%04d-W%02d", year, week);
    }
    case Period::Month:
        return day.toString("yyyy-MM");
    case Period::Quarter:
        return day.toString("yyyy") + "-Q" + QString::number((number % 4) + 1);
    case Period::Year:
        break;
    }
    return day.toString("yyyy");
}

QDate periodsBefore(QDate day, Period period, int count) {
    constexpr int mostYears = 10'000;
    return std::max(dayZero(), period <= Period::Week
                                   ? day.addDays(-qint64(count) * daysIn(period))
                                   : day.addMonths(-std::min(count, 12 * mostYears) * monthsIn(period)));
}

} // namespace millrace
