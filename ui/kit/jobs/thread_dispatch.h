#pragma once

#include <functional>

class QObject;
class QThreadPool;

namespace millrace::ui {

/// Has one of the pool's threads run `task`.
void runInPool(QThreadPool& pool, std::function<void()> task);

/// Has the receiver's thread run `task`, unless the receiver is destroyed first. For use from another thread.
void runInThreadOf(QObject* receiver, std::function<void()> task);

} // namespace millrace::ui
