#pragma once

#include "runtime/connectors/json/index.h"
#include "runtime/values/table.h"

namespace millrace::json {

/// A column for each of `fields`, with null where an object lacks it.
m::TableRef recordsTable(const std::shared_ptr<const Index>& index, m::Schema schema, const QStringList& fields);

/// One column of the objects, whose expanding gives that table.
m::TableRef recordColumn(const std::shared_ptr<const Index>& index, const m::Schema& schema);

} // namespace millrace::json
