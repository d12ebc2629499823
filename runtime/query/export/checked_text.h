#pragma once

#include "runtime/query/plan/table_types.h"

namespace millrace::plan {

/// With an error in place of text that has half a surrogate pair.
TableRef withCheckedText(const m::Table& table);

/// With its text as opaque values, which may be anything. Only for an evaluation that does not fold.
TableRef withOpaqueText(const m::Table& table);

} // namespace millrace::plan
