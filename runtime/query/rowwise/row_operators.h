#pragma once

#include "runtime/query/plan/table_types.h"

namespace millrace::plan {

/// Runs the table's last operation one row at a time. Its inputs may still fold.
RowCursor openRowWise(const m::Table& table, Demand demand);

} // namespace millrace::plan
