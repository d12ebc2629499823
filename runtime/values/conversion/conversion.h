#pragma once

#include "runtime/values/error.h"
#include "runtime/values/text/digits.h"
#include "runtime/values/text/moment.h"

namespace millrace::m {

/// What a Changed type step can convert to. Each is the library's `From` function of that name.
enum class Target : std::uint8_t {
    Any,
    Text,
    Logical,
    Number,     ///< Always gives a double.
    Percentage, ///< Always gives a double.
    Single,     ///< Always gives a double.
    Decimal,
    Currency, ///< Always gives a decimal of scale 4.
    Byte,     ///< This and the next four always give Number::integer.
    Int8,
    Int16,
    Int32,
    Int64,
    Date,
    Time,
    DateTime,
    DateTimeZone,
    Duration,
    Binary,
};

/// Raises an error for a type that nothing converts to, such as a list.
Target targetOf(const Type& type);

/// Null stays null, and blank text becomes null for every target but Any, Text and Binary. Any thread may call it.
/// Where one of the functions of text/parse.h reads a text, the result here is that same value.
Value convert(const Value& value, Target target, const text::Culture& culture,
              text::Rounding rounding = text::Rounding::ToEven);

/// The parts of a date, time, datetime or datetimezone.
text::Moment momentOf(const Value& value);

/// The error for text that spells no date or time of that kind.
Error unparsable(const Value& text, Kind wanted);

/// The culture that a library function's optional argument names, or the document's if it is null.
const text::Culture& cultureOf(const Value& name);

} // namespace millrace::m
