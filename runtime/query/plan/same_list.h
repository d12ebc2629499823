#pragma once

#include "runtime/query/plan/scalar.h"

namespace millrace::plan {

/// What a Routine runs that only says of which type the items of its one operand are.
struct SameList {
    m::Lazy operator()(std::span<const m::Lazy> operands) const { return operands[0]; }
};

} // namespace millrace::plan
