#pragma once

#include "runtime/values/text/moment.h"

#include <string_view>

namespace millrace::text {

/// What a value can be converted to with nothing lost. This is stricter than M's conversions, which also make numbers
/// of "007" and "1,2,3", and a date of "1/2".
enum class Form : std::uint8_t {
    Blank,
    Digits, ///< A whole number that every culture reads alike.
    Whole,
    Money,
    Percentage,
    Number,
    Logical,
    Date,
    DateTime,
    DateTimeZone,
    Time,
    Duration,
    Text,
    Any,
};

/// Without the spaces and tabs at its ends.
std::string_view withoutPadding(std::string_view text);

/// For a text that `parseNumber` reads. Text if the number would not say all that the text does.
Form formOfNumber(std::string_view text, const Culture& culture);

/// Empty unless the text spells out a whole date, a time of day or both, and nothing finer than M holds.
std::optional<Moment> readCompleteMoment(std::string_view text, const Culture& culture);

} // namespace millrace::text
