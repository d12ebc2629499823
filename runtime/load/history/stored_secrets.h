#pragma once

#include "runtime/load/history/connection.h"

namespace millrace::history {

/// Redacts the runs, the logs and the queries of a history before version 4, which kept them as they came.
/// The caller holds the transaction.
void redactStoredSecrets(Connection& connection);

} // namespace millrace::history
