#pragma once

#include "runtime/query/duckdb/engine_types.h"

namespace millrace {

/// For a list, a struct or a map as DESCRIBE spells it. Each value inside is read as a column of its type would be:
/// `readLeaf` is called with those types in order. A map becomes a record, with its keys as text.
/// `trueNames` are the names that the fields inside had before the engine renamed those that differ only by case.
ColumnDecoding nestedDecoding(const QString& type, const std::function<ColumnDecoding(const QString&)>& readLeaf,
                              const QStringList& trueNames = {});

} // namespace millrace
