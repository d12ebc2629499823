#pragma once

#include <QString>

#include <chrono>
#include <stop_token>
#include <utility>

namespace millrace::text {
class Culture;
}

namespace millrace::m {

class Observer;
class Readings;

/// What any value may need of the evaluation that it belongs to. Lazy values are computed long after the call that made
/// them, so this is found through the thread. It is always part of a Host, which higher layers know more of.
struct Context {
    const text::Culture* culture = nullptr;
    std::stop_token stop;
    Observer* observer = nullptr; ///< May be null.
    Readings* readings = nullptr; ///< May be null.

    /// All that it has looked at, even for a header or in vain. While that holds, the same M gives the same value.
    /// May be null.
    Readings* consulted = nullptr;

    int requestsAtOnce = 1; ///< For a step that makes a web request for each item.

    /// Whether work that repeats is done once: results are reused, and lists and tables indexed. `--no-fold` forbids
    /// it.
    bool reusesWork = true;

    /// What DateTime.FixedLocalNow and its kin give.
    std::chrono::system_clock::time_point startedAt = std::chrono::system_clock::now();
};

/// Of the evaluation that this thread is working for, if there is one.
inline constinit thread_local Context* currentContext = nullptr;

class ContextScope {
public:
    explicit ContextScope(Context& context) : ContextScope(&context) {}

    /// With null, what the thread does belongs to no evaluation, and is not stopped with one.
    explicit ContextScope(Context* context) : saved_(std::exchange(currentContext, context)) {}
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;
    ~ContextScope() { currentContext = saved_; }

private:
    Context* saved_;
};

inline const text::Culture& currentCulture() {
    return *currentContext->culture;
}

/// Outside an evaluation, one that never stops.
inline std::stop_token stopToken() {
    return currentContext != nullptr ? currentContext->stop : std::stop_token();
}

inline bool keepsReadings() {
    return currentContext != nullptr && currentContext->readings != nullptr;
}

inline bool reusesWork() {
    return currentContext != nullptr && currentContext->reusesWork;
}

[[noreturn]] void throwCancelled();

/// Throws Cancelled if the evaluation was asked to stop. Call it in every loop whose length the user decides.
inline void checkCancelled() {
    if (currentContext != nullptr && currentContext->stop.stop_requested()) {
        throwCancelled();
    }
}

/// Tells the user of something that does not fail the evaluation.
void warn(const QString& text);

/// Waits, or throws Cancelled as soon as the evaluation is asked to stop.
void pause(std::chrono::nanoseconds delay);

/// The same, as a delay that the query itself asks for.
void sleepFor(std::chrono::nanoseconds delay);

} // namespace millrace::m
