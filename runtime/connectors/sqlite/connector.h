#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::database::sqlite {

Connector connector();

} // namespace millrace::database::sqlite
