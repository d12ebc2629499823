#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::database {

Connector connector();

} // namespace millrace::database
