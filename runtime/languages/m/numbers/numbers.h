#pragma once

#include "runtime/query/evaluator/library.h"
#include "runtime/values/text/digits.h"

namespace millrace::m {

/// The families Number and Logical, and the `From` function of each sort of number.
void addNumberFunctions(Library& library);

void addArithmetic(Library& library);

/// A RoundingMode argument. Null means ties to even.
text::Rounding roundingOf(const Value& mode);

} // namespace millrace::m
