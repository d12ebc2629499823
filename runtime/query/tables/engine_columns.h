#pragma once

#include "runtime/query/duckdb/engine_types.h"

namespace millrace {

/// Finishes in M the values that SQL cannot make.
/// `table` has a column for each decoding, as its SQL gives it.
m::TableRef finished(const m::Table& table, const std::vector<ColumnDecoding>& decodings);

} // namespace millrace
