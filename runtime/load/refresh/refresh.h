#pragma once

#include "model/runs/run_record.h"

#include <functional>
#include <stop_token>

namespace millrace {

struct RefreshOptions {
    std::optional<int> concurrency; ///< In place of the dataflow's own limit.
    QStringList queries;            ///< Empty means all.
    std::vector<std::pair<QString, QString>> parameters;
    QStringList partitions; ///< Only these are reloaded.
    bool full = false;      ///< Partitions are reloaded even if they have not changed.
    bool fold = true;
    Trigger trigger = Trigger::Command;
    std::optional<qint64> retry; ///< A run to complete, with its own parameters, in place of `queries`.
    bool history = true;
    bool scratch = false; ///< Loads go to a store that is then thrown away.

    /// Called on the caller's thread, about ten times a second while the run goes.
    std::function<void(const RunRecord&)> onProgress;
};

/// Refreshes the dataflow in a folder, and records the run in its workspace's history as it goes.
/// Whatever goes wrong is told by the record; nothing is thrown.
RunRecord refresh(const QString& folder, const RefreshOptions& options, const std::stop_token& stop);

} // namespace millrace
