#pragma once

#include "tests/support/servers/listener.h"

#include <QString>

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

namespace millrace::test {

/// Stands on loopback between a client and an HTTP server there, and does to each request what a network might.
class FaultyProxy {
public:
    enum class Fault : std::uint8_t {
        None,
        LosesRequest,
        LosesAnswer, ///< After the server has done what it was asked.
        CutsAnswer,
        Busy, ///< It answers 503 itself.
        Silent,

    };

    /// Is given the head of each request, one at a time.
    using Rule = std::function<Fault(const QByteArray& head)>;

    explicit FaultyProxy(int serverPort, std::chrono::milliseconds delay = {});
    FaultyProxy(const FaultyProxy&) = delete;
    FaultyProxy& operator=(const FaultyProxy&) = delete;
    ~FaultyProxy();

    QString url() const { return "http://127.0.0.1:" + QString::number(listener_.port); }
    void setRule(Rule rule);

    std::atomic<int> requests = 0;
    std::atomic<int> faults = 0;
    std::atomic<qint64> bytesAnswered = 0;

private:
    void accept(const std::stop_token& stop);
    void relay(int client, int server, const std::stop_token& stop);
    bool passRequest(const QByteArray& bytes, int client, int server, Fault& fault);

    int serverPort_;
    std::chrono::milliseconds delay_;
    Listener listener_;
    std::mutex mutex_;
    Rule rule_;
    std::jthread accepting_;
};

} // namespace millrace::test
