#pragma once

#include "runtime/load/cluster/session.h"
#include "runtime/query/export/export.h"

namespace millrace {
class Draft;
struct Fitted;
} // namespace millrace

namespace millrace::spark {
class Job;
}

namespace millrace::cluster {

/// Has a cluster's workers write the rows of the current evaluation as Parquet. No row passes through this machine.
/// Each function throws a spark::Refusal if that is for this machine to do, and a Failure for a cell that is an error.
class ClusterWriter {
public:
    /// `progress` is told all that the cluster has done for this writer. Its moments are by the clock `nowMs`.
    ClusterWriter(Session& session, std::function<double()> nowMs, Session::Progress progress)
        : session_(session), nowMs_(std::move(nowMs)), progress_(std::move(progress)) {}

    /// The data files of a Delta table, as a draft's.
    std::vector<plan::ExportedFile> write(const Fitted& fitted, Draft& draft);

    /// A staged copy in a folder of this machine, which the cluster must see. Empty as for plan::stageTable.
    std::optional<plan::StagedTable> stage(const m::Table& table, const QString& folder);

private:
    using Describe = std::function<QJsonObject(spark::Job&)>;

    QJsonObject run(const m::Table& table, const Describe& describe);
    std::vector<plan::ExportedFile> writeFiles(const m::Table& table, Draft& draft, bool checksCells,
                                               const Describe& describe);
    void raiseFirstError(const m::Table& table, bool ofCells);

    Session& session_;
    std::function<double()> nowMs_;
    Session::Progress progress_;
    ClusterWork done_;
};

/// Why the cluster could not make a table, as far as its plan tells. Empty if it could. It reads no row.
QString whyNotOnCluster(const m::Table& table);

} // namespace millrace::cluster
