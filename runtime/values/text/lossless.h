#pragma once

#include "runtime/values/text/parse.h"

/// The conversions of parse.h, but empty where the value would not say all that the text does: "1.75" as a whole
/// number, "007", "1,5" where commas group thousands, more digits than a double holds, a date without its year.
namespace millrace::text::lossless {

std::optional<double> parseNumber(std::string_view text, const Culture& culture);
std::optional<std::int64_t> parseInteger(std::string_view text, const Culture& culture);
std::optional<m::Int128> parseScaled(std::string_view text, const Culture& culture, int scale);
std::optional<m::Date> parseDate(std::string_view text, const Culture& culture);
std::optional<m::Time> parseTime(std::string_view text, const Culture& culture);

/// The text must have no offset.
std::optional<m::DateTime> parseDateTime(std::string_view text, const Culture& culture);

/// The text must have an offset.
std::optional<m::DateTimeZone> parseDateTimeZone(std::string_view text, const Culture& culture);

} // namespace millrace::text::lossless

/// The conversions of parse.h, but empty where they would round.
namespace millrace::text::unrounded {

std::optional<std::int64_t> parseInteger(std::string_view text, const Culture& culture);
std::optional<m::Int128> parseScaled(std::string_view text, const Culture& culture, int scale);

} // namespace millrace::text::unrounded
