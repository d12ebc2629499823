#pragma once

#include "runtime/load/partitions/cut.h"
#include "runtime/load/partitions/keys.h"
#include "runtime/load/partitions/piece.h"

namespace millrace::partitions {

/// Reads only the keys and the bookmark. Gives the pieces in order, with the remainder last if it has rows.
std::vector<Piece> survey(const Cut& cut, const Keys& keys);

/// Adds the partitions that exist even without rows, labels them all and puts them in order.
std::vector<Piece> completed(std::map<int, Piece> found, const Keys& keys);

/// Whether it is cheaper for each wanted piece to filter the source than to read that once and split it.
bool filteringPays(const Cut& cut, const Keys& keys, size_t wanted, size_t all);

m::TableRef filtered(const Cut& cut, const Keys& keys, int key);

/// The rows with their keys as a last column. Only those of the `wanted` keys, if there are any.
m::TableRef keyed(const Cut& cut, const Keys& keys, const QSet<int>& wanted);

/// The ranges of a span that has just been measured, with a guess at their sizes. It reads nothing.
std::vector<Piece> evenRanges(const Keys& keys, const Span& span);

} // namespace millrace::partitions
