#pragma once

#include "runtime/values/table.h"

namespace millrace {

/// The rows of one SELECT statement, in DuckDB's SQL, over the tables of a store as they are now. It runs on an engine
/// of its own that can open nothing but those tables' files. Throws a Failure.
m::TableRef queryStore(const QString& storeFolder, const QString& sql);

} // namespace millrace
