#pragma once

#include "runtime/query/remote/dialect.h"

namespace millrace::database::sqlite {

/// Its SQL needs the functions of sql_functions.h.
const remote::Dialect& dialect();

/// A column of a table, as it is stored.
remote::Term columnTerm(const QString& table, const remote::Field& field);

} // namespace millrace::database::sqlite
