#include "tests/support/servers/faulty_proxy.h"

#include <QRegularExpression>

#include <arpa/inet.h>
#include <list>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace millrace::test {
namespace {

sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

QByteArray receive(int connection) {
    QByteArray bytes(1 << 18, Qt::Uninitialized);
    bytes.truncate(std::max<ssize_t>(0, ::read(connection, bytes.data(), bytes.size())));
    return bytes;
}

bool sendAll(int connection, const QByteArray& bytes) {
    return ::send(connection, bytes.constData(), bytes.size(), MSG_NOSIGNAL) == bytes.size();
}

} // namespace

FaultyProxy::FaultyProxy(int serverPort, std::chrono::milliseconds delay) : serverPort_(serverPort), delay_(delay) {
    accepting_ = std::jthread([this](const std::stop_token& stop) { accept(stop); });
}

FaultyProxy::~FaultyProxy() {
    accepting_ = {};
}

void FaultyProxy::setRule(Rule rule) {
    const std::scoped_lock lock(mutex_);
    rule_ = std::move(rule);
}

void FaultyProxy::accept(const std::stop_token& stop) {
    std::list<std::jthread> relays;
    while (!stop.stop_requested()) {
        if (pollfd waiting{listener_.socket, POLLIN, 0}; ::poll(&waiting, 1, 20) > 0) {
            relays.emplace_back([this, stop, client = ::accept4(listener_.socket, nullptr, nullptr, SOCK_CLOEXEC)] {
                const int server = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
                const sockaddr_in address = loopback(serverPort_);
                if (::connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
                    relay(client, server, stop);
                }
                ::close(server);
                ::close(client);
            });
        }
    }
}

bool FaultyProxy::passRequest(const QByteArray& bytes, int client, int server, Fault& fault) {
    static const QRegularExpression start(R"(\A(GET|HEAD|PUT|POST|DELETE) /)");
    if (QString::fromLatin1(bytes.left(10)).contains(start)) {
        ++requests;
        std::this_thread::sleep_for(delay_);
        const std::scoped_lock lock(mutex_);
        fault = rule_ ? rule_(bytes.left(bytes.indexOf("\r\n\r\n"))) : Fault::None;
        faults += fault == Fault::None ? 0 : 1;
    }
    if (fault == Fault::Busy) {
        sendAll(client, "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    }

    return !bytes.isEmpty() && fault != Fault::LosesRequest && fault != Fault::Busy &&
           (fault == Fault::Silent || sendAll(server, bytes));
}

void FaultyProxy::relay(int client, int server, const std::stop_token& stop) {
    const int atOnce = 1;
    for (const int connection : {client, server}) {
        ::setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &atOnce, sizeof atOnce);
    }
    Fault fault = Fault::None;
    while (!stop.stop_requested()) {
        std::array ends{pollfd{client, POLLIN, 0}, pollfd{server, POLLIN, 0}};
        ::poll(ends.data(), ends.size(), 50);
        if (ends[0].revents != 0 && !passRequest(receive(client), client, server, fault)) {
            return;
        }
        if (ends[1].revents == 0) {
            continue;
        }
        const QByteArray bytes = receive(server);
        const bool isFinal = !bytes.startsWith("HTTP/1.1 100");
        if (isFinal && (fault == Fault::LosesAnswer || fault == Fault::CutsAnswer)) {
            sendAll(client, bytes.left(fault == Fault::CutsAnswer ? bytes.size() - 3 : 0));
            return;
        }
        bytesAnswered += bytes.size();
        if (bytes.isEmpty() || !sendAll(client, bytes)) {
            return;
        }
    }
}

} // namespace millrace::test
