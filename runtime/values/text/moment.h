#pragma once

#include "runtime/values/text/culture.h"
#include "runtime/values/text/scanner.h"

namespace millrace::text {

/// Day 0 of OLE Automation, 30 December 1899. A time of day falls on it when it needs a date.
inline constexpr m::Date oleEpoch{693'593};

inline constexpr int maxOffsetMinutes = 14 * 60;

/// As much of a date, a time and an offset as some text spells out.
struct Moment {
    std::optional<m::Date> date;
    std::optional<m::Time> time;
    std::optional<int> offsetMinutes;

    /// Each is empty where that type cannot hold what was written. See parse.h.
    std::optional<m::Date> toDate() const;
    std::optional<m::Time> toTime() const;
    std::optional<m::DateTime> toDateTime() const;
    std::optional<m::DateTimeZone> toDateTimeZone() const;
};

/// The quick route: digits and separators in ISO's order or the culture's. What it reads, `readMoment` reads the same.
std::optional<Moment> readPlainMoment(std::string_view text, const Culture& culture);

/// Any spelling that the culture allows.
std::optional<Moment> readMoment(std::string_view text, const Culture& culture);

/// A time that stands alone, where "1012" is twelve past ten and not a year.
std::optional<Moment> readTimeOfDay(std::string_view text, const Culture& culture);

/// The parts of a time of day as they were written.
struct Clock {
    int hour = 0;
    int minute = 0;
    int second = 0;
    m::Ticks fraction = 0;
    int halfOfDay = -1;

    /// Empty if there is no such time.
    std::optional<m::Time> time() const {
        if (hour > 23 || minute > 59 || second > 59 || (halfOfDay == 0 && hour > 12)) {
            return std::nullopt;
        }
        const int hours = halfOfDay < 0 ? hour : hour % 12 + 12 * halfOfDay;
        const m::Ticks ticks = hours * m::ticksPerHour + minute * m::ticksPerMinute + second * m::ticksPerSecond;
        return m::Time{std::min(ticks + fraction, m::ticksPerDay - 1)};
    }
};

/// Reads `+h`, `+hh`, `+hhmm` or `+hh:mm`, with either sign, and gives minutes.
std::optional<int> takeOffset(Scanner& scanner);

/// The year that one or two digits stand for: 1950 to 2049 in the Gregorian calendar.
int expandYear(int twoDigits, const Culture& culture);

/// In the culture's calendar. Text that names no year means this one.
int currentYear(const Culture& culture);

} // namespace millrace::text
