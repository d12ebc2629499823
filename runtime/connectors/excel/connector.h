#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::excel {

Connector connector();

} // namespace millrace::excel
