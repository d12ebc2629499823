#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::web {

Connector connector();

} // namespace millrace::web
