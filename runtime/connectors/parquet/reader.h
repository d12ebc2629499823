#pragma once

#include "runtime/values/table.h"

#include <QHash>

namespace millrace {

class Engine;

/// The rows of a file, with the types that its footer gives. `owner` lives as long as the table.
/// Raises an error that names a file that is not Parquet.
m::TableRef readParquet(const QString& file, std::shared_ptr<const void> owner, const std::shared_ptr<Engine>& engine);

/// The rows of a table's files in order, with columns matched by name. `mTypes` has what the table records of the
/// types that Parquet lacks, by the case-folded names of its columns.
m::TableRef readDataFiles(const QStringList& files, bool alike, const QHash<QString, QString>& mTypes,
                          const std::shared_ptr<Engine>& engine);

} // namespace millrace
