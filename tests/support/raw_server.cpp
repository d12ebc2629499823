#include "tests/support/raw_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <utility>
#include <vector>

namespace millrace::test {

RawServer::RawServer(std::function<QByteArray(const QByteArray&)> answer)
    : answer_(std::move(answer)), listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    if (::bind(listener_, general, size) != 0 || ::listen(listener_, SOMAXCONN) != 0 ||
        ::getsockname(listener_, general, &size) != 0) {
        throw std::runtime_error("Cannot listen on loopback.");
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

RawServer::~RawServer() {
    thread_ = {};
    ::close(listener_);
}

QString RawServer::url(const QString& path) const {
    return "http://127.0.0.1:" + QString::number(port_) + path;
}

void RawServer::serve(const std::stop_token& stop) {
    std::map<int, QByteArray> heads;
    while (!stop.stop_requested()) {
        std::vector<pollfd> watched;
        watched.reserve(heads.size() + 1);
        for (const auto& [connection, head] : heads) {
            watched.push_back({connection, POLLIN, 0});
        }
        watched.push_back({listener_, POLLIN, 0});
        ::poll(watched.data(), watched.size(), 20);
        for (const pollfd& each : watched) {
            if (each.revents != 0 && each.fd == listener_) {
                heads[::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)];
                mostConnections_ = std::max(mostConnections_.load(), int(heads.size()));
            } else if (each.revents != 0 && !receive(each.fd, heads[each.fd])) {
                ::close(each.fd);
                heads.erase(each.fd);
            }
        }
    }
    for (const auto& [connection, head] : heads) {
        ::close(connection);
    }
}

bool RawServer::receive(int connection, QByteArray& head) {
    std::array<char, 4096> bytes{};
    const ssize_t count = ::read(connection, bytes.data(), bytes.size());
    if (count <= 0) {
        return false;
    }
    if (!head.append(bytes.data(), count).endsWith("\r\n\r\n")) {
        return true;
    }
    ++requests_;
    const QByteArray answer = answer_(std::exchange(head, {}));
    return ::send(connection, answer.constData(), answer.size(), MSG_NOSIGNAL) == answer.size() &&
           !answer.contains("Connection: close");
}

} // namespace millrace::test
