#pragma once

#include <functional>
#include <stop_token>

namespace millrace::m {

/// Runs `work` on several threads, each with the caller's host. If one throws, the others are asked to stop, and its
/// exception comes out here.
void runOnThreads(int threads, const std::function<void(const std::stop_token& stop)>& work);

/// The same, once the engine has a turn free.
void runInEngineTurn(int threads, const std::function<void(const std::stop_token& stop)>& work);

} // namespace millrace::m
