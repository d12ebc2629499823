#pragma once

#include "runtime/values/number.h"
#include "runtime/values/temporal.h"
#include "runtime/values/text/culture.h"
#include "runtime/values/text/digits.h"

#include <string_view>

/// M's conversions from UTF-8 text, shared by the CSV reader and the library. Each takes a quick route for the plain
/// spelling and the culture's rules for the rest, and is empty for text that spells no such value. None throws.
namespace millrace::text {

std::optional<double> parseNumber(std::string_view text, const Culture& culture);

/// Exact beyond 2^53. A fraction rounds with ties to even.
std::optional<std::int64_t> parseInteger(std::string_view text, const Culture& culture);

/// The number times `10^scale`, exactly, rounded with ties to even.
std::optional<m::Int128> parseScaled(std::string_view text, const Culture& culture, int scale);

/// Every digit of a finite number, by the culture's rules alone.
std::optional<Digits> parseDigits(std::string_view text, const Culture& culture);

std::optional<bool> parseLogical(std::string_view text);

/// A time of day may follow only if it is midnight.
std::optional<m::Date> parseDate(std::string_view text, const Culture& culture);
std::optional<m::Time> parseTime(std::string_view text, const Culture& culture);

/// Text with an offset gives the same instant in the machine's time zone.
std::optional<m::DateTime> parseDateTime(std::string_view text, const Culture& culture);

/// Text without an offset is taken to be in the machine's time zone.
std::optional<m::DateTimeZone> parseDateTimeZone(std::string_view text, const Culture& culture);
std::optional<m::Duration> parseDuration(std::string_view text);

} // namespace millrace::text
