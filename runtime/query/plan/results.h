#pragma once

#include "runtime/query/plan/scalar.h"

namespace millrace::plan {

/// What is certain of an expression's result, given its operands.
Proven provenResult(const Scalar& scalar);

} // namespace millrace::plan
