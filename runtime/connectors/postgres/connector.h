#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::database::postgres {

Connector connector();

} // namespace millrace::database::postgres
