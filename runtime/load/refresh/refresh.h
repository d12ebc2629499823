#pragma once

#include "model/runs/run_record.h"

#include <functional>
#include <stop_token>

namespace millrace {

struct RefreshOptions {
    std::optional<int> concurrency; ///< In place of the limit of the dataflow, or of the workspace.
    QStringList queries;            ///< Empty means all. Qualified, for a workspace.
    std::vector<std::pair<QString, QString>> parameters;
    QStringList partitions; ///< Only these are reloaded.
    bool full = false;      ///< Partitions are reloaded even if they have not changed.
    bool fold = true;
    Trigger trigger = Trigger::Command;
    std::optional<qint64> retry; ///< A run to complete, with its own parameters, in place of `queries`.
    bool history = true;
    bool scratch = false;    ///< Loads go to a store that is then thrown away.
    bool changed = false;    ///< Only the queries for which something has changed.
    bool upstream = false;   ///< Also the dataflows that this one needs.
    bool downstream = false; ///< Also those that it feeds.
    QString environment;     ///< Gives values to the parameters that `parameters` leaves out.

    QString cluster; ///< As RunRequest has these two.
    bool requiresCluster = false;

    /// Called on the caller's thread, about ten times a second while the run goes.
    std::function<void(const RunRecord&)> onProgress;
};

/// The workspace of a folder that `refresh` is given.
QString workspaceOf(const QString& folder);

/// Refreshes the dataflow or the workspace in a folder, and records the run in the workspace's history as it goes.
/// Whatever goes wrong is told by the record; nothing is thrown.
RunRecord refresh(const QString& folder, const RefreshOptions& options, const std::stop_token& stop);

} // namespace millrace
