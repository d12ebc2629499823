#pragma once

#include "runtime/history/connection.h"

namespace millrace::history {

/// Kept in the file as SQLite's `user_version`.
constexpr int schemaVersion = 3;

/// Makes an empty history, unless another process gets there first. The file appears complete or not at all.
void createHistoryFile(const QString& path);

/// Brings a file of an earlier release up to this one's schema. Throws a Failure for any other, and leaves it alone.
void upgradeSchema(Connection& connection);

} // namespace millrace::history
