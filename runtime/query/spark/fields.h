#pragma once

#include "runtime/query/duckdb/cells.h"

namespace millrace::plan {
struct Relation;
}

/// How cells cross between Spark and Millrace: as fields of a line of text, which SQL makes and takes apart.
///
/// Null is an empty field. A logical or a number is as Spark writes it, and a date is its day from 1970. Text and bytes
/// are an `x` and their hexadecimal digits. A list has `;` between its items, and `:` between a value and its error.
namespace millrace::spark {

inline constexpr char fieldSeparator = ',';
inline constexpr char rowSeparator = '|';

/// SQL for the field of a value, or of a list of cells.
QString fieldSql(const QString& value, m::Proven type, bool isList = false);

/// The same for an error, which is empty where there can be none.
QString errorFieldSql(const QString& error);

/// The reverse of `fieldSql`. `field` is named more than once.
QString valueSql(const QString& field, m::Proven type, bool isList = false);

/// The field of a cell's value and that of its error, with the separator between them. A value that the type cannot
/// hold is an error. Throws a Refusal for a nested one, and for text with half a surrogate pair.
QByteArray fieldsOf(const m::Lazy& cell, m::Proven type, char separator = fieldSeparator);

/// The same for a cell that holds a list. Null and an empty list become a list of one null, and so does an error.
QByteArray fieldsOfList(const m::Lazy& list, m::Proven items);

/// A row is the error that reading it raises, and then each cell's value and error. Its line is the last if it has such
/// an error. `take` is given each line.
void writeLines(const m::Table& table, const std::vector<m::Proven>& types,
                const std::function<void(const QByteArray&)>& take);

/// SQL for such a line.
QString lineSql(const plan::Relation& rows);

/// Where the line has the cell of a column.
plan::CellPlace placeInLine(int column, m::Proven type);

/// A cell among the fields of a line.
m::Lazy cellIn(const QByteArrayList& fields, const plan::CellPlace& place);

} // namespace millrace::spark
