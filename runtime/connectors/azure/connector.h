#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::azure {

Connector connector();

} // namespace millrace::azure
