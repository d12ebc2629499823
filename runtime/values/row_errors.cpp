#include "runtime/values/row_errors.h"

namespace millrace::m {

Error inFileOf(const Error& error, const Table& table, const Row& row) {
    const int column = table.names()->find("Source.Name");
    return column >= 0 && !row[column].error() && row[column].get().is(Kind::Text)
               ? error.inFile(row[column].get().text())
               : error;
}

} // namespace millrace::m
