#include "model/kql/moments.h"

#include <QDateTime>
#include <QRegularExpression>

#include <chrono>
#include <cmath>

namespace millrace::kql {
namespace {

constexpr qint64 ticksPerMinute = 60 * ticksPerSecond;
constexpr qint64 ticksPerHour = 60 * ticksPerMinute;
constexpr int fractionDigits = 7;

const QString clockForm = R"((?<hour>\d\d?):(?<minute>\d\d?)(?::(?<second>\d\d?)(?:\.(?<fraction>\d+))?)?)";

std::optional<qint64> clockOf(const QRegularExpressionMatch& match) {
    const QTime time(match.captured("hour").toInt(), match.captured("minute").toInt(),
                     match.captured("second").toInt());
    const int fraction = match.captured("fraction").leftJustified(fractionDigits, '0', true).toInt();
    return time.isValid() ? std::optional((time.msecsSinceStartOfDay() * ticksPerMillisecond) + fraction)
                          : std::nullopt;
}

/// Writes each run of one letter of `format` as the part that it names.
QString formatted(const QString& format, qint64 ticks, const QHash<QChar, qint64>& dateParts) {
    static const QRegularExpression run(R"((.)\1*)");
    const qint64 hour = ticks / ticksPerHour % 24;
    QHash<QChar, qint64> parts = {
        {'H', hour}, {'h', hour}, {'m', ticks / ticksPerMinute % 60}, {'s', ticks / ticksPerSecond % 60}};
    parts.insert(dateParts);
    const QString fraction = QString::number(ticks % ticksPerSecond).rightJustified(fractionDigits, '0');
    QString text;
    for (const auto& match : run.globalMatch(format)) {
        const QChar letter = match.captured()[0];
        const qsizetype width = match.capturedLength();
        if (parts.contains(letter)) {
            text += QString::number(parts[letter] % (letter == 'y' && width <= 2 ? 100 : ticksPerDay))
                        .rightJustified(width, '0');
        } else if (letter == 'f' || letter == 'F') {
            text += letter == 'f' ? fraction.left(width) : fraction.left(width).remove(QRegularExpression("0+$"));
        } else {
            text += letter != 't' ? match.captured() : hour < 12 ? "AM" : "PM";
        }
    }
    return text;
}

} // namespace

std::optional<qint64> parseDateTime(const QString& text) {
    static const QRegularExpression form(
        R"(^(?:(?<year>\d{4})(?:[-/]?(?<month>\d\d?)(?:[-/]?(?<day>\d\d?))?)?|(?<us>\d\d?/\d\d?/\d{4}))(?:[T ]+)" +
        clockForm + R"( ?(?:Z|UTC|GMT|(?<zone>[-+]\d\d):?(?<zoneMinutes>\d\d)?)?)?Z?$)");
    const auto match = form.match(text.trimmed());
    if (!match.hasMatch()) {
        const QDateTime moment = QDateTime::fromString(text.trimmed().replace(" GMT", " +0000"), Qt::RFC2822Date);
        return moment.isValid() ? std::optional(unixEpoch + (moment.toMSecsSinceEpoch() * ticksPerMillisecond))
                                : std::nullopt;
    }
    const auto part = [&](const char* name) { return match.hasCaptured(name) ? match.captured(name).toInt() : 1; };
    const QDate date = match.hasCaptured("us") ? QDate::fromString(match.captured("us"), "M/d/yyyy")
                                               : QDate(part("year"), part("month"), part("day"));
    const std::optional<qint64> clock = clockOf(match);
    if (!date.isValid() || !clock) {
        return std::nullopt;
    }
    const QString zone = match.captured("zone");
    const qint64 offset =
        (zone.toInt() * 60) + (match.captured("zoneMinutes").toInt() * (zone.startsWith('-') ? -1 : 1));
    const qint64 ticks = (QDate(1, 1, 1).daysTo(date) * ticksPerDay) + *clock - (offset * ticksPerMinute);
    return ticks >= 0 && ticks <= lastMoment ? std::optional(ticks) : std::nullopt;
}

std::optional<qint64> parseTimespan(const QString& text) {
    static const QRegularExpression clock(R"(^(?<minus>-)?(?:(?<days>\d{1,7})\.)?)" + clockForm + "$");
    static const QRegularExpression amount(R"(^(-?\d+(?:\.\d+)?) *([a-z]*)$)");
    static const std::vector<std::pair<QRegularExpression, qint64>> units = {
        {QRegularExpression("^(d|days?|)$"), ticksPerDay},
        {QRegularExpression("^(h|hrs?|hours?)$"), ticksPerHour},
        {QRegularExpression("^(m|min|minutes?)$"), ticksPerMinute},
        {QRegularExpression("^(s|sec|seconds?)$"), ticksPerSecond},
        {QRegularExpression("^(ms|milli(s|sec|seconds?)?)$"), ticksPerMillisecond},
        {QRegularExpression("^micro(s|sec|seconds?)?$"), 10},
        {QRegularExpression("^ticks?$"), 1}};
    if (const auto match = clock.match(text.trimmed()); match.hasMatch() && clockOf(match)) {
        const qint64 ticks = (match.captured("days").toLongLong() * ticksPerDay) + *clockOf(match);
        return match.hasCaptured("minus") ? -ticks : ticks;
    }
    const auto match = amount.match(text.trimmed());
    for (const auto& [spelling, ticks] : units) {
        const long double total = static_cast<long double>(match.captured(1).toDouble()) * ticks;
        if (match.hasMatch() && spelling.match(match.captured(2)).hasMatch() && std::abs(total) < 9e18L) {
            return std::llround(total);
        }
    }
    return std::nullopt;
}

QString dateTimeText(qint64 ticks) {
    return formatDateTime(ticks, "yyyy-MM-ddTHH:mm:ss.fffffffZ");
}

QString timespanText(qint64 ticks) {
    return formatTimespan(ticks, QString(ticks / ticksPerDay != 0 ? "d." : "") + "HH:mm:ss" +
                                     (ticks % ticksPerSecond != 0 ? ".fffffff" : ""));
}

QString formatDateTime(qint64 ticks, const QString& format) {
    const QDate date = QDate(1, 1, 1).addDays(ticks / ticksPerDay);
    const qint64 hourOfTwelve = (((ticks / ticksPerHour) + 11) % 12) + 1;
    return formatted(format, ticks, {{'y', date.year()}, {'M', date.month()}, {'d', date.day()}, {'h', hourOfTwelve}});
}

QString formatTimespan(qint64 ticks, const QString& format) {
    const qint64 length = std::abs(std::max(ticks, -std::numeric_limits<qint64>::max()));
    return (ticks < 0 ? "-" : "") + formatted(format, length, {{'d', length / ticksPerDay}});
}

qint64 presentMoment() {
    return unixEpoch + (std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(100));
}

} // namespace millrace::kql
