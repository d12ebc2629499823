#pragma once

#include "runtime/values/table.h"

namespace millrace {

/// The rows in which no cell is an error.
m::TableRef soundRows(const m::Table& table);

/// The others. Their bad cells become null, and four more columns give the row's number and, a line for each bad cell,
/// its column, the reason, and the value that caused it.
m::TableRef errorRows(const m::Table& table);

qint64 countErrorRows(const m::Table& table);

/// Where a destination's rows with errors go: Sales_errors beside the table Sales, Sales_errors.csv beside Sales.csv.
QString errorsTableOf(const QString& table);
QString errorsFileOf(const QString& file);

} // namespace millrace
