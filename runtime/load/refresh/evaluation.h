#pragma once

#include "model/dataflow/dataflow.h"
#include "model/runs/run_record.h"
#include "model/schedule/work.h"
#include "runtime/query/evaluator/host.h"

namespace millrace {

namespace m {
class Evaluator;
}

class Journal;
class PartitionedLoad;
class Staging;
class WriteOrder;

/// What the evaluations of one run share.
struct RunContext {
    const Dataflow& dataflow;
    const Dataflow& saved; ///< Without the values that the run gives its parameters.
    const std::vector<Job>& jobs;
    const m::Host& host;
    Journal& journal;
    Staging& staging;
    WriteOrder& writes;
    RunRequest request;
    qint64 firstRun = 0; ///< This one, or the one that it completes. 0 if it is not recorded, and so has no retry.
    QDateTime firstStartedAt;
    QString scratchStore; ///< If set, every load goes to a table or a file in here instead.
};

/// Evaluates one query, stages it and loads its destinations. A partitioned one is only divided, and its partitions are
/// then to be run. Throws a Failure, Cancelled or WriteOrder::TooEarly.
std::unique_ptr<PartitionedLoad> evaluateJob(const RunContext& run, int job);

/// Runs `work`, and gives a Failure that has no place that of the job's query.
void locatingFailures(const RunContext& run, int job, const std::function<void()>& work);

/// Has the staged queries that a job depends on stand for their copies.
void readStaged(const RunContext& run, int job, m::Evaluator& evaluator);

/// The queries whose staged rows or destinations a job reads, as far as is known.
QStringList dependencyNames(const RunContext& run, int job);

/// Whether another job of the run reads its staged rows.
bool isRead(const RunContext& run, int job);

} // namespace millrace
