#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace millrace::m {

/// M counts time in ticks of 100 ns, and dates from 1 January of year 1 to the end of year 9999.
using Ticks = std::int64_t;

inline constexpr Ticks ticksPerSecond = 10'000'000;
inline constexpr Ticks ticksPerMinute = 60 * ticksPerSecond;
inline constexpr Ticks ticksPerHour = 60 * ticksPerMinute;
inline constexpr Ticks ticksPerDay = 24 * ticksPerHour;
inline constexpr int unixEpochDay = 719'162;
inline constexpr int dayCount = 3'652'059;

struct CivilDate {
    int year = 1;
    int month = 1;
    int day = 1;
};

struct Date {
    int days = 0;

    /// Empty if there is no such day.
    static std::optional<Date> from(CivilDate civil);

    CivilDate civil() const;
    int dayOfWeek() const { return (days + 1) % 7; } ///< Sunday is 0.
    Ticks ticks() const { return days * ticksPerDay; }
};

struct Time {
    Ticks ticks = 0;

    int hour() const { return int(ticks / ticksPerHour); }
    int minute() const { return int(ticks / ticksPerMinute % 60); }
    int second() const { return int(ticks / ticksPerSecond % 60); }
    int fraction() const { return int(ticks % ticksPerSecond); }
};

struct DateTime {
    Ticks ticks = 0;

    /// Raises an error outside the years 1 to 9999.
    static DateTime checked(__int128 ticks);

    Date date() const { return {int(ticks / ticksPerDay)}; }
    Time time() const { return {ticks % ticksPerDay}; }
};

struct DateTimeZone {
    DateTime local;
    int offsetMinutes = 0;

    /// In the machine's time zone.
    static DateTimeZone now() { return at(std::chrono::system_clock::now()); }
    static DateTimeZone at(std::chrono::system_clock::time_point moment);
    static DateTimeZone onThisMachine(DateTime local);

    Ticks utcTicks() const { return local.ticks - offsetMinutes * ticksPerMinute; }

    /// The same instant in the machine's time zone.
    DateTimeZone toMachineZone() const;
};

struct Duration {
    Ticks ticks = 0;

    /// Rounds to a tick. Raises an error if it does not fit.
    static Duration checked(long double ticks);

    /// No longer than anyone waits, so that a clock can add it.
    std::chrono::nanoseconds toWait() const;
};

/// When the current evaluation began.
DateTimeZone startedAt();

} // namespace millrace::m
