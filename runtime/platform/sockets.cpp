#include "runtime/platform/sockets.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace millrace::platform {

bool awaitSocket(int socket, bool orWritten, std::chrono::milliseconds most) {
    pollfd wanted{socket, short(orWritten ? POLLIN | POLLOUT : POLLIN), 0};
    return poll(&wanted, 1, int(most.count())) > 0;
}

void closeAndAwaitPeer(int socket, const std::function<void()>& close, std::chrono::milliseconds most) {
    const int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    close();
    if (copy >= 0) {
        shutdown(copy, SHUT_WR);
        pollfd wanted{copy, POLLRDHUP, 0};
        poll(&wanted, 1, int(most.count()));
        ::close(copy);
    }
}

} // namespace millrace::platform
