#pragma once

#include "model/dataflow/dataflow.h"
#include "runtime/load/partitions/stored.h"
#include "runtime/query/evaluator/host.h"

#include <stop_token>

/// What the window shows of a query's partitions. These write nothing, and throw a Failure or Cancelled.
namespace millrace::partitions {

struct RowCount {
    QString label;
    qint64 rows = 0;
    bool frozen = false; ///< Outside the window of an incremental refresh.
};

struct KeyColumns {
    QStringList dates;
    QStringList numbers;
    QStringList all;
};

KeyColumns keyColumnsOf(const Dataflow& dataflow, const Query& query, m::Host host);

/// Reads the source as it is now.
std::vector<RowCount> countPartitions(const Dataflow& dataflow, const Query& query, m::Host host);

/// What the query's first destination holds, in order, if it is a table.
std::vector<Stored> storedPartitions(const Dataflow& dataflow, const Query& query, m::Host host);

} // namespace millrace::partitions
