#pragma once

#include "runtime/languages/infer/scan.h"

/// What the texts of a column show together, in any culture.
namespace millrace::infer {

/// Such as "a version", if the values only look like numbers or dates. Otherwise empty.
QString kindOfCode(const Evidence& column, bool commasPartFields);

/// What would let M read the dashes and spaces in the values as those of numbers or dates.
Substitutions substitutionsFor(const Evidence& column);

/// Whether the commas are more likely to be decimal ones than not, in a file that has semicolons between its fields.
bool suggestsDecimalComma(const Evidence& column);

/// Whether the text is a date whose year has two digits, if it is a date at all.
bool hasShortYear(const m::Value& value);

} // namespace millrace::infer
