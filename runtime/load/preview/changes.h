#pragma once

#include "runtime/load/preview/preview.h"
#include "runtime/values/table.h"

namespace millrace {

/// M for the number of rows of `table` that are compared.
QString mostComparedRows(const QString& table);

/// Rows go by their values in the columns that both tables have. Where as many come out as went in, and those values
/// differ, they go by their positions.
StepChanges changesBetween(const m::Table& before, const m::Table& after);

} // namespace millrace
