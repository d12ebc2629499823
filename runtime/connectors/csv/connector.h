#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::csv {

Connector connector();

} // namespace millrace::csv
