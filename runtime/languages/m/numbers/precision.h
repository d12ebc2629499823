#pragma once

#include "runtime/values/value.h"

/// Arithmetic in either of M's precisions.
namespace millrace::m {

/// A decimal has 96 bits of digits, of which at most 28 follow the point.
enum class Precision : std::uint8_t { Double, Decimal };

/// Double for null.
Precision precisionOf(const Value& value);

/// A double keeps 15 significant digits as a decimal. What is too large for one becomes infinite.
Number inPrecision(const Number& number, Precision precision);

/// For `+`, `-`, `*` and `/`.
Number calculate(syntax::BinaryOperator op, const Number& left, const Number& right, Precision precision);

} // namespace millrace::m
