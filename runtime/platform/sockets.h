#pragma once

#include <chrono>

namespace millrace::platform {

/// False if the time passed before the socket could be read or, with `orWritten`, written.
bool awaitSocket(int socket, bool orWritten, std::chrono::milliseconds most);

} // namespace millrace::platform
