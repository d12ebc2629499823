#include "tests/support/servers/raw_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <map>
#include <utility>
#include <vector>

namespace millrace::test {

RawServer::RawServer(std::function<QByteArray(const QByteArray&)> answer) : answer_(std::move(answer)) {
    thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
}

RawServer::~RawServer() {
    thread_ = {};
}

QString RawServer::url(const QString& path) const {
    return "http://127.0.0.1:" + QString::number(listener_.port) + path;
}

void RawServer::serve(const std::stop_token& stop) {
    std::map<int, QByteArray> heads;
    while (!stop.stop_requested()) {
        std::vector<pollfd> watched;
        watched.reserve(heads.size() + 1);
        for (const auto& [connection, head] : heads) {
            watched.push_back({connection, POLLIN, 0});
        }
        watched.push_back({listener_.socket, POLLIN, 0});
        ::poll(watched.data(), watched.size(), 20);
        for (const pollfd& each : watched) {
            if (each.revents != 0 && each.fd == listener_.socket) {
                heads[::accept4(listener_.socket, nullptr, nullptr, SOCK_CLOEXEC)];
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
