#pragma once

#include "runtime/json/index.h"
#include "runtime/plan/table.h"

namespace millrace::json {

/// A column for each of `fields`, with null where an object lacks it.
plan::TableRef recordsTable(const std::shared_ptr<const Index>& index, plan::Schema schema, const QStringList& fields);

/// One column of the objects, whose expanding gives that table.
plan::TableRef recordColumn(const std::shared_ptr<const Index>& index, const plan::Schema& schema);

} // namespace millrace::json
