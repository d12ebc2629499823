#pragma once

#include <functional>
#include <stop_token>

namespace millrace::m {

/// Runs `work` on several threads, each with the caller's host, if it has one. If one throws, the others are asked to
/// stop, and its exception comes out here.
void runOnThreads(int threads, const std::function<void(const std::stop_token& stop)>& work);

/// The same, once the engine has a turn free.
void runInEngineTurn(int threads, const std::function<void(const std::stop_token& stop)>& work);

/// Calls `work` with ranges that cover the positions from 0 to `count`. It starts on this thread, and if that takes a
/// while, cores that are not in such a call join in. Each has the caller's host. What one throws comes out here.
void forRanges(size_t count, const std::function<void(size_t first, size_t last)>& work);

} // namespace millrace::m
