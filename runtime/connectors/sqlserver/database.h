#pragma once

#include "runtime/connectors/database/database.h"

namespace millrace::database::sqlserver {

/// The connection string for one of the ODBC drivers for SQL Server, with the encryption that the source is to have.
OdbcProperties connectionProperties(const QString& driver, const QString& server, const QString& name);

/// Through the best of the installed ODBC drivers for it.
DatabasePtr open(const QString& server, const QString& name, Timeouts timeouts);

} // namespace millrace::database::sqlserver
