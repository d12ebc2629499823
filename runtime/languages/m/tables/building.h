#pragma once

#include "runtime/query/evaluator/arguments.h"
#include "runtime/query/tables/operations.h"
#include "runtime/values/operators/comparison.h"

namespace millrace::m {

/// From a list of lists. `columns` is as for `#table`, or null to number the columns of the first row.
m::TableRef tableFromRows(const Value& rows, const Value& columns);

/// From a list of records. Fields that are not columns are left out.
m::TableRef tableFromRecords(const m::Schema& schema, const Value& records, MissingField missing = MissingField::Error);

/// Keeps the rows of a list that is at hand, so that column types are proven, and streams those of any other.
m::TableRef tableFromList(m::Schema schema, const Value& list, const QString& function,
                          std::function<m::Row(const Lazy&)> rowOf);

/// A row of which each cell is this error.
m::Row failedRow(int width, const Error& error);

/// Raises one error that names all the columns that the table lacks.
void requireColumns(const Table& table, const QStringList& names);

/// The positions of the columns that one name or a list of names stands for.
std::vector<int> positionsOf(const Table& table, const Value& names);

std::vector<plan::ScalarPtr> cellsAt(const std::vector<int>& positions);
Key keyAt(const m::Row& row, const std::vector<int>& positions);

/// A table that row-wise code makes from one other. `step` is copied for each reading, so it may keep state, and is
/// called with the input's cursor to give the next row.
m::TableRef streamedFrom(const Table& input, m::Schema schema, const QString& function,
                         std::function<bool(const m::RowCursor&, m::Row&)> step);

/// The rows of a table as a list, each turned into an item.
Value listOfRows(const Table& table, std::function<Lazy(m::Row)> itemOf);
Value listOfRecords(const Table& table);

/// A name for a working column that the table does not have.
QString unusedName(const Table& table, int number = 0);

/// The table with a working column for each key that is not one of its own. `positions` says where each key is.
struct Keyed {
    Keyed(const Table& source, const std::vector<plan::ScalarPtr>& keys);

    m::TableRef table;
    std::vector<int> positions;
};

/// The type that was stated for a computed column, or else the one that its function declares.
Value resultType(const Value& stated, const Value& function);

plan::JoinKind joinKindOf(const Value& value, plan::JoinKind fallback);

/// How the list that a splitter gives is spread over a fixed number of columns.
struct Spread {
    enum class Extra : std::uint8_t { List, Error, Ignore };

    static Extra extraOf(const Value& value, Extra fallback);
    Lazy part(const List& parts, int column) const;

    int width = 0;
    Value filler;
    Extra extra = Extra::Error;
};

} // namespace millrace::m
