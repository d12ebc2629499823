#pragma once

#include "runtime/database/buffered_rows.h"
#include "runtime/database/database.h"

namespace millrace::database {

/// Makes a value of a cell that is not null. Raises an error for one that M cannot hold.
using Decoder = m::Value (*)(std::string_view cell, Type type);

/// Rows that come one at a time, and to which no step folds. `open` connects, within the source's limit, and runs the
/// statement. A query that reads them again gets those of its first reading, whatever has happened in the database.
plan::TableRef streamedTable(const DataSource& source, const NativeQuery& statement, const std::vector<Field>& fields,
                             std::function<RawCursor()> open, Decoder decode);

} // namespace millrace::database
