#pragma once

#include "runtime/plan/table.h"

namespace millrace::delta {

struct Snapshot;

/// The newest version of the table in a folder. Throws a Failure if there is none.
plan::TableRef readTable(const QString& folder);

/// What DeltaLake.Table gives for the listing of a folder, or for its path.
plan::TableRef readListed(const m::Value& directory);

/// The rows of some data files of a table that Millrace can write, with the table's columns.
plan::TableRef readFiles(const Snapshot& table, const QStringList& files, bool alike = false);

} // namespace millrace::delta
