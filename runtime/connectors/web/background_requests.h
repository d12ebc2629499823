#pragma once

#include <QByteArray>
#include <QSet>

#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <stop_token>

namespace millrace::web {

/// The requests that one query has sent ahead of their turn. Those that are still under way when it ends are cancelled.
class BackgroundRequests {
public:
    BackgroundRequests() = default;
    BackgroundRequests(const BackgroundRequests&) = delete;
    BackgroundRequests& operator=(const BackgroundRequests&) = delete;
    ~BackgroundRequests() { stop_.request_stop(); }

    /// Runs `send` on a thread of its own, for the current evaluation, unless that key was sent before. What it throws
    /// is dropped, since the request's own turn meets the same.
    void start(const QByteArray& key, std::function<void()> send);

private:
    std::stop_source stop_;
    std::mutex mutex_;
    QSet<QByteArray> started_;
    std::list<std::future<void>> running_; ///< Each waits for its thread when it goes.
};

} // namespace millrace::web
