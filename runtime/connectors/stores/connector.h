#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::stores {

Connector connector();

} // namespace millrace::stores
