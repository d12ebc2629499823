#pragma once

#include "model/dataflow/query.h"

namespace millrace {

/// The position of the first step that a filter could move ahead of, and still keep the same rows. It passes only
/// steps that treat each row alone, and leave the filter's columns as they are. Empty if it is no filter, or can pass
/// none.
std::optional<int> earliestPlaceOfFilter(const Query& query, const QString& filter);

} // namespace millrace
