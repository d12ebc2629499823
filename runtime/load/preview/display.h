#pragma once

#include "runtime/load/preview/preview.h"
#include "runtime/values/lazy.h"

namespace millrace {

/// Reads up to `rows` rows or items of a value, for showing. With `mostCells`, a wide table gives fewer rows.
Preview display(const m::Value& value, int rows, int mostCells = std::numeric_limits<int>::max());

PreviewCell cellOf(const m::Lazy& lazy);

/// As PreviewColumn has it.
QString typeName(const m::Value& declared);

/// What `display` shows at a row and column. Throws a Failure if the value has no such cell.
m::Value valueAt(const m::Value& value, int row, int column);

} // namespace millrace
