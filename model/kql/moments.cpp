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

std::vector<QRegularExpression> dateTimeForms() {
    const QString weekday = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?";
    const QString zone = R"((?: *(?<zone>[a-z]{1,3})?(?:(?<offset>[-+]\d\d?):?(?<offsetMinutes>[0-5]\d)?)?))";
    const QString time = "(?:(?:T|,? +)" + clockForm + "(?: *(?<half>[ap]m))?" + zone + "|Z)?$";
    const QStringList dates = {R"((?<year>\d{4})(?:[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?))?)?)",
                               R"((?<year>\d{4})(?<month>\d\d)(?<day>\d\d)?)",
                               R"((?<month>\d\d?)[-/.](?<day>\d\d?)[-/.](?<year>\d{4}))",
                               weekday + R"((?<day>\d\d?)[- ]+(?<name>[a-z]{3,9})[- ]+(?<year>\d{4}|\d\d))",
                               weekday + R"((?<name>[a-z]{3,9}) +(?<day>\d\d?),? +(?<year>\d{4}))",
                               weekday + R"((?<name>[a-z]{3}) +(?<day>\d\d?) +)" + clockForm + R"( (?<year>\d{4}))"};
    std::vector<QRegularExpression> forms;
    for (const QString& date : dates) {
        forms.emplace_back('^' + date + (date.contains(clockForm) ? "$" : time),
                           QRegularExpression::CaseInsensitiveOption);
    }
    return forms;
}

QDate dateOf(const QRegularExpressionMatch& match) {
    constexpr int lastShortYear = 2049;
    static const QStringList months = {"january", "february", "march",     "april",   "may",      "june",
                                       "july",    "august",   "september", "october", "november", "december"};
    const auto part = [&](const char* name) { return match.hasCaptured(name) ? match.captured(name).toInt() : 1; };
    const int year =
        match.captured("year").size() > 2 ? part("year") : lastShortYear - ((lastShortYear - part("year")) % 100);
    if (!match.hasCaptured("name")) {
        return {year, part("month"), part("day")};
    }
    const QString name = match.captured("name").toLower();
    const auto month = std::ranges::find_if(months, [&](const QString& each) { return each.startsWith(name); });
    return {year, int(month - months.begin()) + 1, part("day")};
}

/// In minutes. Empty for a zone that RFC 822 does not name.
std::optional<int> offsetOf(const QRegularExpressionMatch& match) {
    constexpr int mostHours = 14;
    static const QHash<QString, int> zones = {{"", 0},     {"Z", 0},    {"UT", 0},   {"UTC", 0},  {"GMT", 0},
                                              {"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5}, {"MST", -7},
                                              {"MDT", -6}, {"PST", -8}, {"PDT", -7}};
    const QString zone = match.captured("zone").toUpper();
    const QString hours = match.captured("offset");
    if (!zones.contains(zone) || std::abs(hours.toInt()) > mostHours) {
        return std::nullopt;
    }
    return ((zones[zone] + hours.toInt()) * 60) +
           (match.captured("offsetMinutes").toInt() * (hours.startsWith('-') ? -1 : 1));
}

std::optional<qint64> momentOf(const QRegularExpressionMatch& match) {
    constexpr qint64 halfDay = ticksPerDay / 2;
    const QDate date = dateOf(match);
    const std::optional<int> offset = offsetOf(match);
    const std::optional<qint64> clock = clockOf(match);
    const QString half = match.captured("half").toLower();
    if (!date.isValid() || !offset || !clock || (half == "am" && *clock >= halfDay + ticksPerHour)) {
        return std::nullopt;
    }
    const qint64 time = half.isEmpty() ? *clock : (*clock % halfDay) + (half == "pm" ? halfDay : 0);
    const qint64 ticks = (QDate(1, 1, 1).daysTo(date) * ticksPerDay) + time - (*offset * ticksPerMinute);
    return ticks >= 0 && ticks <= lastMoment ? std::optional(ticks) : std::nullopt;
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
    static const std::vector<QRegularExpression> forms = dateTimeForms();
    const QString trimmed = text.trimmed();
    for (const QRegularExpression& form : forms) {
        if (const auto match = form.match(trimmed); match.hasMatch()) {
            return momentOf(match);
        }
    }
    return std::nullopt;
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
