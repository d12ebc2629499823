#pragma once

#include "runtime/load/accelerate/backlog.h"

#include <stop_token>

namespace millrace::accelerate {

/// Is told of a shortcut at the start and after each segment, from any thread but one at a time.
using Watcher = std::function<void(const QString& shortcut, const Progress&)>;

/// Brings the caches of a KQL database up to date, several at once. It first waits for any other process that is doing
/// so. Returns what went wrong, by shortcut; a full budget is not among that. Throws Failure or Cancelled.
QMap<QString, QString> fillCaches(const QString& database, const std::stop_token& stop, const Watcher& watcher = {});

bool isBeingFilled(const QString& database);

/// Removes the caches that no accelerated shortcut has. While a process is filling, that one does it when it ends.
void removeUnwantedCaches(const QString& database);

} // namespace millrace::accelerate
