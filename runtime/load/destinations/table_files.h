#pragma once

#include "runtime/connectors/delta/commit.h"
#include "runtime/load/destinations/columns.h"
#include "runtime/load/destinations/draft.h"
#include "runtime/query/export/export.h"

/// What loading, compacting and restoring a Delta table share.
namespace millrace {

/// On the files that a load adds to a table of errors, with the load's key.
inline const QString loadTag = "millrace.load";

/// On each file of a partition: its name, and JSON that also counts its files.
inline const QString partitionTag = "millrace.partition";
inline const QString partitionStateTag = "millrace.state";

delta::DataFile dataFileOf(const plan::ExportedFile& file, const std::vector<delta::Field>& fields,
                           const QJsonObject& tags);

/// For rewriting files: their values pass on as they are stored, and not as the M types that they stand for.
delta::Snapshot asStored(delta::Snapshot table);
m::TableRef rowsAsStored(const delta::Snapshot& table, const QStringList& paths, const std::shared_ptr<Engine>& engine);
Fitted fitAsStored(const m::Table& rows, const delta::Snapshot& table);

/// Removes what killed loads have left in a table's folder.
void sweepDrafts(const QString& folder, const std::shared_ptr<Engine>& engine);

/// Commits the version after `base`, and has the draft keep the files that it adds. False if another writer took that
/// version.
[[nodiscard]] bool tryCommit(Draft& draft, const delta::Snapshot& base, const delta::Change& change);

/// For after a commit on `base`. Throws a Failure.
void checkpointIfDue(const delta::Snapshot& base, const std::shared_ptr<Engine>& engine, const Draft& draft);

} // namespace millrace
