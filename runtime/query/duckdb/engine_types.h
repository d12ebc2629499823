#pragma once

#include "runtime/values/table.h"

namespace millrace {

/// How a column of one of the engine's types becomes a column of M.
struct ColumnDecoding {
    QString type; ///< The library's name, without ".Type".
    m::Proven proven;
    QString sql; ///< With %1 for the column.

    /// If set, makes the column's value from what the SQL gives, unless that is null.
    std::function<m::Value(const m::Value&)> finish;

    QString tooFar; ///< For a timestamp: SQL for whether it is so far from the present that `sql` fails.

    /// Then the SQL gives JSON text.
    bool isNested() const { return type == "List" || type == "Record"; }
    m::Column column() const;

    /// For columns that go by position, as p0, p1 and so on.
    QString sqlFor(int position) const;
};

/// For a type as DESCRIBE spells it. One that M has no match for is read as text.
ColumnDecoding decodingOf(const QString& type);

/// The same for a column that Millrace has stored with a `delta::Field::mType`, which may be empty.
ColumnDecoding decodingOf(const QString& type, const QString& mType);

/// "Currency" or "Decimal".
QString decimalTypeOf(int precision, int scale);

} // namespace millrace
