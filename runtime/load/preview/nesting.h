#pragma once

#include "model/transforms/nesting.h"
#include "runtime/values/table.h"

namespace millrace {

/// Looks at up to `rows` rows, and at none if a merge made the column. Errors and other values are passed over.
transforms::Nesting nestingOf(const m::Table& table, const QString& column, qint64 rows);

} // namespace millrace
