#pragma once

#include "runtime/load/preview/preview.h"
#include "runtime/values/list.h"
#include "runtime/values/table.h"

namespace millrace {

/// Counts the values in memory. Throws a Failure if there are millions of different ones.
ColumnProfile profileOf(const m::ItemCursor& next);

/// Reads the whole column. The counting is a grouping in the plan, so it folds with the steps before it.
ColumnProfile profileOf(const m::Table& table, int column);

} // namespace millrace
