#pragma once

#include "runtime/connectors/database/database.h"

namespace millrace::database::postgres {

/// It connects only when it is used. Throws a Failure for a name that is none.
DatabasePtr open(const QString& server, const QString& name, Timeouts timeouts);

} // namespace millrace::database::postgres
