#pragma once

#include "runtime/connectors/delta/log.h"

#include <QDateTime>

#include <optional>

/// A table remembers its newest loads in `txn` actions. They take a fixed set of application ids in turn, so their
/// number is bounded whichever program writes the checkpoints. The version of each is a hash of its load's key.
namespace millrace::delta {

inline constexpr int rememberedLoads = 1000;

/// The action that records a load in the version after `base`. `since` is when its first try started.
QJsonObject transactionFor(const Snapshot& base, const QString& key, const QDateTime& since);

/// Empty if the table may have taken the load and forgotten it.
std::optional<bool> hasLoad(const Snapshot& table, const QString& key, const QDateTime& since);

} // namespace millrace::delta
