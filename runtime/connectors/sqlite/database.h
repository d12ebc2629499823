#pragma once

#include "runtime/connectors/database/database.h"

namespace millrace::database::sqlite {

/// The file is opened only when it is used.
DatabasePtr open(const QString& path);

} // namespace millrace::database::sqlite
