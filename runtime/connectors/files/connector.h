#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::files {

Connector connector();

} // namespace millrace::files
