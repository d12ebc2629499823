#pragma once

#include "runtime/values/number.h"

struct sqlite3;

namespace millrace::database::sqlite {

/// Gives a connection what SQLite lacks to compute as M does:
///
///     m_fits(cell, type)   whether the cell is null, or a value of that declared type that SQL can compute with
///     m_value(cell, type)  such a cell in the one form that its type has in the dialect
///     m_double(text)       the nearest double
///     m_signbit(double)    whether it has a minus sign
///     m_ordinal(text)      bytes that sort as the text does in M
///     m_sum(double)        the aggregate, added up row by row. It fails where that gives NaN
void addSqlFunctions(sqlite3* connection);

/// Whether the nearest double stands for a decimal, and for no other that this is true of.
bool comparesAsDouble(const m::Number& decimal);

} // namespace millrace::database::sqlite
