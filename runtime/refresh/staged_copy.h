#pragma once

#include "runtime/plan/sql/export.h"

/// A staged query's folder, which other dataflows read after its run has ended.
namespace millrace {

QString stagedFolderName(const QString& query);

/// Writes what the files in a folder do not tell of themselves. Throws a Failure.
void describeStagedCopy(const QString& folder, const plan::StagedTable& copy);

/// Null if the query has none.
plan::TableRef openStagedCopy(const QString& dataflowFolder, const QString& query);

} // namespace millrace
