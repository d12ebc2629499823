#pragma once

#include "runtime/values/value.h"

/// The navigation tables that lead from the workspace to its stores, their schemas, tables and files.
namespace millrace::m {
struct Host;
}

namespace millrace {

m::Value lakehouseContents(const m::Value& options, const m::Host& host);
m::Value warehouseContents(const m::Value& options, const m::Host& host);
m::Value kqlContents(const QString& cluster, const m::Value& database, const m::Value& table, const m::Value& options,
                     const m::Host& host);

/// The folder of the table that a destination query leads to. The query must have been evaluated with
/// Host::seeksDestination. If `table` is given, it leads to a store or a schema instead. Raises an error otherwise.
QString destinationFolder(const m::Value& target, const std::optional<QString>& table);

} // namespace millrace
