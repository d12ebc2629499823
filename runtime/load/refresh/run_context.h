#pragma once

#include "model/dataflow/dataflow.h"
#include "model/runs/run_record.h"
#include "model/schedule/work.h"
#include "runtime/query/evaluator/host.h"

namespace millrace {

namespace m {
class Evaluator;
}

namespace cluster {
class Sessions;
}

class FailedLoads;
class Journal;
class Staging;
class WriteOrder;

/// What an evaluation knows of its run and of its dataflow.
struct RunContext {
    const Dataflow& dataflow;
    const Dataflow& saved;        ///< Without the values that the run gives its parameters.
    const std::vector<Job>& jobs; ///< Of all the run's dataflows.
    m::Host host;
    Journal& journal;
    Staging& staging;
    WriteOrder& writes;
    const FailedLoads& failedLoads;
    RunRequest request;  ///< As far as it concerns this dataflow, and by its own names.
    qint64 id = 0;       ///< 0 if the run is not recorded, and so has no retry.
    qint64 firstRun = 0; ///< This one, or the one that it completes.
    QDateTime firstStartedAt;
    QString scratchStore; ///< If set, every load goes to a table or a file in here instead.
    cluster::Sessions* clusters = nullptr;
};

/// The staged queries that a job finds stored, and so does not evaluate itself.
QStringList storedInputs(const RunContext& run, int job);

/// Has those stand for their copies.
void readStaged(const RunContext& run, int job, m::Evaluator& evaluator);

/// The queries whose staged rows or destinations a job reads, as far as is known, as the run's record names them.
QStringList dependencyNames(const RunContext& run, int job);

/// Whether another job of the run reads its staged rows.
bool isRead(const RunContext& run, int job);

} // namespace millrace
