#pragma once

#include "runtime/load/cluster/result_reader.h"
#include "runtime/query/export/export.h"

namespace millrace {
class Draft;
struct Fitted;
} // namespace millrace

namespace millrace::cluster {

/// Has a cluster's workers write the rows of the current evaluation as Parquet. No row passes through this machine.
/// Each function throws a spark::Refusal if that is for this machine to do, and a Failure for a cell that is an error.
class ClusterWriter {
public:
    /// As for a JobRunner.
    ClusterWriter(Session& session, std::function<double()> nowMs, Session::Progress progress)
        : jobs_(session, std::move(nowMs), std::move(progress)) {}

    /// The data files of a Delta table, as a draft's.
    std::vector<plan::ExportedFile> write(const Fitted& fitted, Draft& draft);

    /// A staged copy in a folder of this machine, which the cluster must see. Empty as for plan::stageTable.
    std::optional<plan::StagedTable> stage(const m::Table& table, const QString& folder);

    /// For the host, while it evaluates the query.
    plan::ClusterReader* reader() { return &reader_; }

    bool hasRun() const { return jobs_.hasRun(); }

private:
    QJsonObject run(const m::Table& table, const Describe& describe);
    std::vector<plan::ExportedFile> writeFiles(const m::Table& table, Draft& draft, bool checksCells,
                                               const Describe& describe);
    void raiseFirstError(const m::Table& table, bool ofCells);

    JobRunner jobs_;
    ResultReader reader_{jobs_};
};

} // namespace millrace::cluster
