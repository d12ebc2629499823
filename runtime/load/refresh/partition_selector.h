#pragma once

#include "runtime/load/refresh/evaluator_pool.h"
#include "runtime/load/refresh/partition_outputs.h"

namespace millrace {

/// Holds the source's partitions against those that the tables have, to find the ones that have to run. Afterwards it
/// says what the tables are to remember of them.
class PartitionSelector {
public:
    PartitionSelector(const PartitionedQuery& query, PartitionOutputs& outputs) : query_(query), outputs_(outputs) {}

    /// The full names of the partitions that the run asks for. Empty if it leaves the choice to the refresh.
    QStringList chosen() const;

    /// `scheme` is as Keys::scheme.
    PartitionJobs select(const PooledEvaluator::Plan& plan, const QString& scheme,
                         std::vector<partitions::SourcePartition> found);

    /// `reads` is all that the query's evaluators have read.
    partitions::Outcome outcome(const PartitionJobs& jobs, const m::Stamps& reads) const;

private:
    void findRetention();

    const PartitionedQuery& query_;
    PartitionOutputs& outputs_;
    QString scheme_;
    std::optional<partitions::Retention> retention_;
    int oldestInSource_ = 0;
};

} // namespace millrace
