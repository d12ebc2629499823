#pragma once

#include "runtime/query/plan/table_types.h"

namespace millrace::spark {

/// For a table whose last steps see one row at a time, and have M that does not fold, searches other tables or hands
/// nested values to a later step: the same rows by steps that all fold, in which that M is a formula for the workers.
/// Null for any other table.
m::TableRef withFormulasForWorkers(const m::Table& table);

} // namespace millrace::spark
