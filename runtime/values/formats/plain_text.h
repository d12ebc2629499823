#pragma once

#include "runtime/values/lazy.h"

#include <functional>

namespace millrace::m {

/// A scalar the same in every culture: dates, times and durations in ISO 8601, a binary in Base64, null as nothing.
/// A nested value gives the name of its kind.
QString toPlainText(const Value& value);

/// Empty text is quoted, which tells it from null.
QString csvLine(const std::vector<Lazy>& cells, const QString& delimiter);

/// RFC 4180, with a header row. A record is one row, a list one column, anything else one cell.
/// Raises the first error that a cell holds.
void writeCsv(const Value& value, const std::function<void(const QByteArray&)>& write);

} // namespace millrace::m
