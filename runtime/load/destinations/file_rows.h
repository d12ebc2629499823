#pragma once

#include "runtime/load/destinations/draft.h"
#include "runtime/values/table.h"

/// What the targets that are one file have in common.
namespace millrace {

/// Throws a Failure if a column is declared to hold nested values.
void checkFlat(const m::Table& table);

/// Calls `take` with each row, and its number from 1, and gives their count. Throws a Failure for a cell that is an
/// error or a nested value.
qint64 readFlatRows(const m::Table& table, const std::function<void(const m::Row&, qint64)>& take);

/// A link stays, and the file that it leads to is replaced.
QString realPathOf(const QString& path);

/// Starts the draft of a file, beside it.
void startDraftOf(const QString& path, std::optional<Draft>& draft);

/// Puts a draft's scratch file in the place of another, whose permissions it takes on.
void replaceWithDraft(const QString& path, const Draft& draft);

} // namespace millrace
