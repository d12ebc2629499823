#pragma once

#include "runtime/load/history/connection.h"

namespace millrace::history {

/// Kept in the file as SQLite's `user_version`.
constexpr int schemaVersion = 4;

/// Makes an empty history, unless another process gets there first. The file appears complete or not at all.
/// Its runs are numbered on from the last log beside it, so that no number ever means two runs.
void createHistoryFile(const QString& path);

/// Brings a file of an earlier release up to this one's schema. Throws a Failure for any other, and leaves it alone.
void upgradeSchema(Connection& connection);

} // namespace millrace::history
