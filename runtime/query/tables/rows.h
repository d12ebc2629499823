#pragma once

#include "runtime/query/plan/table_types.h"

namespace millrace::m {
struct Recipe;
}

/// Reading the rows of a table, and making a table from rows.
namespace millrace::plan {

/// See Host::forbidsScans.
class ScanForbidden : public std::exception {};

std::vector<Row> readRows(const m::Table& table, Demand demand = allRows);
std::int64_t countRows(const m::Table& table);

/// Empty unless the plan tells it, with no reading.
std::optional<std::int64_t> knownCount(const m::Table& table);

/// A table in memory. Each row has a cell for each column. What is proven is found from the cells.
TableRef makeTable(Schema schema, std::vector<Row> rows);

/// A table whose rows come from C++ one at a time. `name` is the function that makes it, for explanations.
TableRef makeTable(Schema schema, QString name, std::vector<TableRef> inputs, std::function<RowCursor(Demand)> open);

/// Such a table, of which each row of the input gives rows of its own. See Generated::expansion.
TableRef asExpansion(const m::Table& table, m::Recipe recipe);

/// As the one before, of rows that come from no other table.
TableRef makeSource(Schema schema, QString name, bool mayBeEndless, std::function<RowCursor(Demand)> open);

} // namespace millrace::plan
