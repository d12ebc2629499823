#include "runtime/platform/sockets.h"

#include <poll.h>

namespace millrace::platform {

bool awaitSocket(int socket, bool orWritten, std::chrono::milliseconds most) {
    pollfd wanted{socket, short(orWritten ? POLLIN | POLLOUT : POLLIN), 0};
    return poll(&wanted, 1, int(most.count())) > 0;
}

} // namespace millrace::platform
