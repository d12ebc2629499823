#pragma once

#include "runtime/load/cluster/job_runner.h"
#include "runtime/query/tables/cluster_reader.h"

namespace millrace::cluster {

/// Brings small results from the cluster. Throws a spark::Refusal for a big one.
class ResultReader final : public plan::ClusterReader {
public:
    explicit ResultReader(JobRunner& jobs) : jobs_(jobs) {}

    m::RowCursor open(const m::Table& table, m::Demand demand) override;
    std::int64_t count(const m::Table& table) override;

private:
    JobRunner& jobs_;
};

/// Tells why a cluster could not make a table, without asking it. What a ResultReader would bring is computed here.
class Explainer final : public plan::ClusterReader {
public:
    m::RowCursor open(const m::Table& table, m::Demand demand) override;
    std::int64_t count(const m::Table& table) override;

    /// By its plan, and by the rows that were read so far. Empty if the cluster could make it.
    QString whyNot(const m::Table& table) const;

private:
    QString refusal_;
};

} // namespace millrace::cluster
