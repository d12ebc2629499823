#pragma once

#include "runtime/load/refresh/partition_selector.h"

namespace millrace {

/// How a query's rows are divided into partitions: by file, or by a key, which is a period, a range or a filter.
class Division {
public:
    /// The outputs must have accepted the query's value.
    static std::unique_ptr<Division> of(const PartitionedQuery& query, PartitionOutputs& outputs,
                                        PartitionSelector& selector);
    virtual ~Division() = default;

    /// Evaluates the query, and leaves the plan with the evaluator.
    virtual void makePlan(PooledEvaluator& evaluator) const = 0;

    /// Finds the partitions, and those of them that have to run. The evaluator must have its plan.
    virtual PartitionJobs divide(PooledEvaluator& evaluator) = 0;

    /// Several threads may be in here at once, each with an evaluator of its own.
    virtual m::TableRef rowsOf(PooledEvaluator& evaluator, const partitions::SourcePartition& partition) const = 0;
};

} // namespace millrace
