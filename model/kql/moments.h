#pragma once

#include <QString>

#include <optional>

/// KQL's datetimes and timespans as text. Both count ticks of 100 ns, a datetime from the year 1 in UTC.
namespace millrace::kql {

inline constexpr qint64 ticksPerMillisecond = 10'000;
inline constexpr qint64 ticksPerSecond = 1000 * ticksPerMillisecond;
inline constexpr qint64 ticksPerDay = 86'400 * ticksPerSecond;
inline constexpr qint64 unixEpoch = 719'162 * ticksPerDay;
inline constexpr qint64 lastMoment = (3'652'059 * ticksPerDay) - 1;

/// ISO 8601 with a T or a space, and its shorter forms; RFC 822 and RFC 850; and month, day and year.
std::optional<qint64> parseDateTime(const QString& text);

/// "1.5h", "15 seconds", "2" days, or "1.02:03:04.5".
std::optional<qint64> parseTimespan(const QString& text);

/// "2024-03-01T08:00:00.0000000Z".
QString dateTimeText(qint64 ticks);

/// "1.02:03:04.5000000", without the days or the fraction if there are none.
QString timespanText(qint64 ticks);

/// By a format of format_datetime, such as "yyyy-MM-dd HH:mm", or of format_timespan.
QString formatDateTime(qint64 ticks, const QString& format);
QString formatTimespan(qint64 ticks, const QString& format);

qint64 presentMoment();

} // namespace millrace::kql
