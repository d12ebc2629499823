#pragma once

#include "runtime/connectors/common/connector.h"

namespace millrace::parquet {

Connector connector();

} // namespace millrace::parquet
