#pragma once

#include "model/dataflow/dataflow.h"
#include "model/schedule/work.h"
#include "runtime/m/host.h"

namespace millrace {

class Journal;
class Staging;

/// What the evaluations of one run share.
struct RunContext {
    const Dataflow& dataflow;
    const std::vector<Job>& jobs;
    const m::Host& host;
    Journal& journal;
    Staging& staging;
    QStringList loaded;   ///< Queries that are only staged, since an earlier run loaded them.
    QString scratchStore; ///< If set, every load goes to a table or a file in here instead.
};

/// Evaluates one query, stages it and loads its destinations. Throws a Failure or Cancelled.
void evaluateJob(const RunContext& run, int job);

} // namespace millrace
