#pragma once

#include "runtime/connectors/delta/log.h"

/// A checkpoint is the state of a table at one version, so that a reader need not replay its log from the start.
namespace millrace::delta {

/// A row for each action, with its JSON.
std::vector<QStringList> readCheckpoint(const QStringList& parts, std::shared_ptr<Engine> engine);

/// Throws a Failure if `_last_checkpoint` has a digest of this checkpoint, and it differs. Parquet with a changed byte
/// often still reads.
void checkDigest(const QString& table, qint64 version, const QStringList& parts);

/// Whether the version after `base` should have one.
bool needsCheckpoint(const Snapshot& base);

/// `draft` starts the names of the files that it works in. The caller removes what was left.
void writeCheckpoint(const Snapshot& table, const std::shared_ptr<Engine>& engine, const QString& draft);

} // namespace millrace::delta
