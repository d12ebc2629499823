#pragma once

#include "runtime/query/remote/dialect.h"

namespace millrace::database::postgres {

QString typeName(remote::Type type);

/// For a database that keeps its text in UTF-8, or for one that does not.
const remote::Dialect& dialectFor(bool storesUtf8);

} // namespace millrace::database::postgres
