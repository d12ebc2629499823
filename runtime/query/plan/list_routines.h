#pragma once

#include "runtime/query/plan/scalar.h"

/// What some Routines run. Each has a type of its own, by which it is told to another process.
namespace millrace::plan {

/// Its one operand. The Routine only says of which type the items are.
struct SameList {
    m::Lazy operator()(std::span<const m::Lazy> operands) const { return operands[0]; }
};

/// The item of a list at a position, or the last one if there is no second operand.
struct ItemAt {
    m::Lazy operator()(std::span<const m::Lazy> operands) const;

    m::Lazy absent;
};

/// The list from the first operand to the second.
struct Range {
    m::Lazy operator()(std::span<const m::Lazy> ends) const;
};

} // namespace millrace::plan
