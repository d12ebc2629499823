#pragma once

#include "runtime/values/conversion/conversion.h"

/// The steps that Get data writes carry `meta [Lossless = true]` on an argument, which makes an error of whatever they
/// would otherwise change or drop in silence. Power Query ignores the mark.
namespace millrace::m {

bool isMarkedLossless(const Value& argument);

/// As `convert`, but empty if the result would not say all that the value does.
std::optional<Value> convertLosslessly(const Value& value, Target target, const text::Culture& culture);

} // namespace millrace::m
