#pragma once

#include "runtime/query/plan/table_types.h"

namespace millrace::plan {

/// The same rows, up to one that has a value in one of these columns, where they end in an error. A name that the table
/// lacks is passed over.
TableRef requiringEmpty(const m::Table& table, const QStringList& names);

} // namespace millrace::plan
