#pragma once

#include "tests/support/servers/listener.h"

#include <QString>

#include <atomic>
#include <functional>
#include <thread>

namespace millrace::test {

/// A server on loopback that answers the head of each HTTP request with exactly the bytes that it is given. It keeps
/// the connection open, unless they contain "Connection: close".
class RawServer {
public:
    explicit RawServer(std::function<QByteArray(const QByteArray& head)> answer);
    ~RawServer();
    RawServer(const RawServer&) = delete;
    RawServer& operator=(const RawServer&) = delete;

    QString url(const QString& path = {}) const;
    int requests() const { return requests_; }
    int mostConnections() const { return mostConnections_; }

private:
    void serve(const std::stop_token& stop);

    /// False once the connection is to be closed.
    bool receive(int connection, QByteArray& head);

    std::function<QByteArray(const QByteArray&)> answer_;
    Listener listener_;
    std::atomic<int> requests_ = 0;
    std::atomic<int> mostConnections_ = 0;
    std::jthread thread_;
};

} // namespace millrace::test
