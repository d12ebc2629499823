#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace {

/// In the order in which menus and messages list them.
const std::vector<Connector>& connectors();

} // namespace millrace
