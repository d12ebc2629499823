#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::database::odbc {

Connector connector();

} // namespace millrace::database::odbc
