#pragma once

#include "runtime/load/partitions/keys.h"

namespace millrace {
class Engine;
}

/// Pushing a partition's bounds into the scans that a table is read from, where they skip row groups or use an index.
namespace millrace::partitions {

/// The rows within the bounds, and perhaps others.
m::TableRef narrowed(const m::Table& table, const plan::ScalarPtr& column, const Bounds& bounds);

/// The share of the column's whole extent that a row group covers on average, and so the share of the source that even
/// a thin partition has to read. It is 1 where nothing can be skipped.
double spreadOf(const m::Table& table, const plan::ScalarPtr& column, const std::shared_ptr<Engine>& engine);

} // namespace millrace::partitions
