#pragma once

#include "runtime/plan/table.h"

namespace millrace {

namespace delta {
struct Field;
}

/// The rows of a file, with the types that its footer gives. `owner` lives as long as the table.
/// Raises an error that names a file that is not Parquet.
plan::TableRef readParquet(const QString& file, std::shared_ptr<const void> owner);

/// The rows of a table's files in order, with columns matched by name, and with the M types that `fields` record.
plan::TableRef readDataFiles(const QStringList& files, bool alike, const std::vector<delta::Field>& fields);

} // namespace millrace
