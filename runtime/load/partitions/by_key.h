#pragma once

#include "runtime/load/partitions/division_point.h"
#include "runtime/load/partitions/keys.h"
#include "runtime/load/partitions/source_partition.h"

namespace millrace {
class Engine;
}

namespace millrace::partitions {

/// Reads only the keys and the bookmark. Gives the partitions in order, with the remainder last if it has rows.
std::vector<SourcePartition> survey(const DivisionPoint& point, const Keys& keys);

/// Adds the partitions that exist even without rows, labels them all and puts them in order.
std::vector<SourcePartition> completed(std::map<int, SourcePartition> found, const Keys& keys);

/// Whether it is cheaper for each wanted partition to filter the source than to read that once and split it.
bool filteringPays(const DivisionPoint& point, const Keys& keys, size_t wanted, size_t all,
                   const std::shared_ptr<Engine>& engine);

m::TableRef filtered(const DivisionPoint& point, const Keys& keys, int key);

/// The rows with their keys as a last column. Only those of the `wanted` keys, if there are any.
m::TableRef keyed(const DivisionPoint& point, const Keys& keys, const QSet<int>& wanted);

/// The ranges of a span that has just been measured, with a guess at their sizes. It reads nothing.
std::vector<SourcePartition> evenRanges(const Keys& keys, const Span& span);

} // namespace millrace::partitions
