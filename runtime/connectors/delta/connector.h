#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::delta {

Connector connector();

} // namespace millrace::delta
