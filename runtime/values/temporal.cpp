#include "runtime/values/temporal.h"

#include "runtime/values/context/context.h"
#include "runtime/values/error.h"

#include <QDateTime>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace millrace::m {
namespace {

constexpr Ticks unixEpoch = unixEpochDay * ticksPerDay;
constexpr Ticks ticksPerMillisecond = ticksPerSecond / 1000;

} // namespace

std::optional<Date> Date::from(CivilDate civil) {
    if (civil.year < 1 || civil.year > 9999 || civil.month < 1 || civil.month > 12 || civil.day < 1 || civil.day > 31) {
        return std::nullopt;
    }
    const auto day = std::chrono::year(civil.year) / civil.month / civil.day;
    if (!day.ok()) {
        return std::nullopt;
    }
    return Date{int(std::chrono::sys_days(day).time_since_epoch().count()) + unixEpochDay};
}

CivilDate Date::civil() const {
    const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(days - unixEpochDay))};
    return {int(day.year()), int(unsigned(day.month())), int(unsigned(day.day()))};
}

DateTime DateTime::checked(__int128 ticks) {
    if (ticks < 0 || ticks >= dayCount * ticksPerDay) {
        throw expressionError("The date is outside the range of years 1 to 9999.");
    }
    return {Ticks(ticks)};
}

DateTimeZone DateTimeZone::at(std::chrono::system_clock::time_point moment) {
    const auto elapsed = moment.time_since_epoch();
    // Tables and databases hold no finer moment.
    const auto microseconds = std::chrono::floor<std::chrono::microseconds>(elapsed).count();
    return DateTimeZone{{unixEpoch + (microseconds * 10)}, 0}.toMachineZone();
}

DateTimeZone DateTimeZone::onThisMachine(DateTime local) {
    const auto [year, month, day] = local.date().civil();
    const QTime time = QTime::fromMSecsSinceStartOfDay(int(local.time().ticks / ticksPerMillisecond));
    return {local, QDateTime(QDate(year, month, day), time).offsetFromUtc() / 60};
}

DateTimeZone DateTimeZone::toMachineZone() const {
    const int offset =
        QDateTime::fromMSecsSinceEpoch((utcTicks() - unixEpoch) / ticksPerMillisecond).offsetFromUtc() / 60;
    return {DateTime::checked(utcTicks() + offset * ticksPerMinute), offset};
}

Duration Duration::checked(long double ticks) {
    if (!(std::abs(ticks) < 0x1p63L)) {
        throw expressionError("The duration is too long to represent.");
    }
    return {std::llround(ticks)};
}

std::chrono::nanoseconds Duration::toWait() const {
    constexpr Ticks longest = 36'500 * ticksPerDay;
    return std::chrono::nanoseconds(std::clamp<Ticks>(ticks, 0, longest) * 100);
}

DateTimeZone startedAt() {
    return DateTimeZone::at(currentContext->startedAt);
}

} // namespace millrace::m
