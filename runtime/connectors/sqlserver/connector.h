#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::database::sqlserver {

Connector connector();

} // namespace millrace::database::sqlserver
