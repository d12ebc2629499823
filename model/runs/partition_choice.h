#pragma once

#include "model/dataflow/dataflow.h"
#include "model/runs/run_record.h"

/// Refreshing only some partitions.
namespace millrace {

/// Why a refresh of this query cannot leave any rows as they are, such as "it appends". Empty if it can.
QString whyLoadsAll(const Query& query);

/// The request with its partitions under their full names, and with the queries that they belong to.
/// Throws a Failure for a partition that belongs to no query, or to one that has to load them all.
RunRequest withPartitionsResolved(const Dataflow& dataflow, RunRequest request);

/// Those of the full names that are of this query.
QStringList partitionsOf(const Dataflow& dataflow, const Query& query, const QStringList& names);

} // namespace millrace
