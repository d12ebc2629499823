#pragma once

#include <chrono>
#include <functional>

namespace millrace::platform {

/// False if the time passed before the socket could be read or, with `orWritten`, written.
bool awaitSocket(int socket, bool orWritten, std::chrono::milliseconds most);

/// Calls `close`, which closes the socket, and then waits until the other side has closed too or the time has passed.
void closeAndAwaitPeer(int socket, const std::function<void()>& close, std::chrono::milliseconds most);

} // namespace millrace::platform
