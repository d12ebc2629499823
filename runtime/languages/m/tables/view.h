#pragma once

#include "runtime/values/table.h"

namespace millrace::m {

/// What a handler of a Table.View gives for an operation on it. Null if the table is no view, or the handler is absent
/// or raises an error, and the operation must then run as usual.
Value askView(const Table& table, const QString& handler, const std::vector<Value>& arguments = {});

} // namespace millrace::m
