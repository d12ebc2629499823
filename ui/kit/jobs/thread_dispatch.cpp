#include "ui/kit/jobs/thread_dispatch.h"

#include <QThreadPool>

#include <mutex>

namespace millrace::ui {
namespace {

/// Qt's queues order the two threads by themselves, but with locks that ThreadSanitizer cannot see.
std::recursive_mutex ordering;

auto ordered(std::function<void()> task) {
    return [task = std::move(task)] {
        std::unique_lock{ordering}.unlock();
        task();
    };
}

} // namespace

void runInPool(QThreadPool& pool, std::function<void()> task) {
    const std::scoped_lock lock(ordering);
    pool.start(ordered(std::move(task)));
}

void runInThreadOf(QObject* receiver, std::function<void()> task) {
    const std::scoped_lock lock(ordering);
    QMetaObject::invokeMethod(receiver, ordered(std::move(task)), Qt::QueuedConnection);
}

} // namespace millrace::ui
