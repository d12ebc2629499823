#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::fabric {

Connector connector();

} // namespace millrace::fabric
