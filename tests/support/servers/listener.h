#pragma once

#include <netinet/in.h>
#include <unistd.h>

#include <stdexcept>

namespace millrace::test {

/// A socket that listens on a free port of loopback.
struct Listener {
    Listener() {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* general = reinterpret_cast<sockaddr*>(&address);
        if (::bind(socket, general, size) != 0 || ::listen(socket, SOMAXCONN) != 0 ||
            ::getsockname(socket, general, &size) != 0) {
            throw std::runtime_error("Cannot listen on loopback.");
        }
        port = ntohs(address.sin_port);
    }
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { ::close(socket); }

    int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int port = 0;
};

} // namespace millrace::test
