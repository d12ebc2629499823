#pragma once

#include "model/runs/run_record.h"
#include "runtime/query/plan/table_types.h"

namespace millrace::plan {

/// Runs the table's last operation, and all that folds beneath it, in the engine.
RowCursor openFolded(const m::Table& table, Demand demand);
std::int64_t countFolded(const m::Table& table);

/// The statement that `openFolded` would run. It reads nothing.
QString foldedSql(const m::Table& table);

/// How the current evaluation would load the table.
EngineUsed engineUsed(const m::Table& table);

} // namespace millrace::plan
