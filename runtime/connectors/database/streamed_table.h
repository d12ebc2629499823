#pragma once

#include "runtime/connectors/database/buffered_rows.h"
#include "runtime/connectors/database/database.h"
#include "runtime/query/remote/relation.h"

namespace millrace::database {

/// Rows that come one at a time, and to which no step folds. `open` connects, within the source's limit, and runs the
/// statement. A query that reads them again gets those of its first reading, whatever has happened in the database.
m::TableRef streamedTable(const DataSource& source, const NativeQuery& statement, const std::vector<Field>& fields,
                          std::function<RawCursor()> open, remote::Decoder decode);

} // namespace millrace::database
