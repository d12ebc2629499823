#pragma once

#include "runtime/platform/storage.h"

namespace millrace::platform {

/// This machine's file system.
const Storage& localStorage();

} // namespace millrace::platform
