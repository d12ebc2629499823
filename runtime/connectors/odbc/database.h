#pragma once

#include "runtime/connectors/database/database.h"

namespace millrace::database::odbc {

/// It connects only when it is used.
DatabasePtr open(const DataSource& source, OdbcProperties properties, Timeouts timeouts);

} // namespace millrace::database::odbc
