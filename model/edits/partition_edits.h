#pragma once

#include "model/dataflow/dataflow.h"

/// How a query is divided. Each takes the place of the other, and throws a Failure for settings that are not valid.
namespace millrace {

Dataflow withPartitioning(const Dataflow& dataflow, const QString& query,
                          const std::optional<Partitioning>& partitioning);

/// Written as Fabric's attribute. `rowKeys` is as Settings::rowKeys.
Dataflow withIncremental(const Dataflow& dataflow, const QString& query, const Incremental& incremental,
                         const std::optional<QStringList>& rowKeys = {});

} // namespace millrace
