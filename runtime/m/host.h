#pragma once

#include "runtime/m/values/value.h"
#include "runtime/text/culture.h"

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>

namespace millrace {
class Engine;
}

namespace millrace::connections {
class Access;
}

namespace millrace::m {

class Evaluator;
class Observer;
class Readings;

enum class Folding : std::uint8_t {
    Never,
    Auto,   ///< Where the data is big enough to repay a statement's start-up.
    Always, ///< Also on tiny tables, so that tests reach the folded path.
};

/// What an evaluation knows of the world around it.
struct Host {
    QString folder; ///< Relative paths and stores resolve against it.
    const text::Culture* culture = nullptr;
    std::stop_token stop;
    Folding folding = Folding::Auto;
    std::shared_ptr<Engine> engine;
    std::shared_ptr<connections::Access> access; ///< Without it, no server can be reached.

    /// While a destination is being found, a table need not exist and is never read.
    bool seeksDestination = false;

    /// If set, reading more than the first rows of a file throws plan::ScanForbidden.
    bool forbidsScans = false;

    /// Under Fast Copy, a database table is read over several connections.
    bool readsInRanges = false;

    Observer* observer = nullptr; ///< May be null.
    Readings* readings = nullptr; ///< May be null.

    /// What DateTime.FixedLocalNow and its kin give.
    DateTimeZone startedAt = DateTimeZone::now();

    Evaluator* evaluator = nullptr;
    bool holdsEngineTurn = false;
};

inline constinit thread_local Host* currentHost = nullptr;

/// The host of the evaluation that this thread is working for.
inline Host& host() {
    return *currentHost;
}

inline bool keepsReadings() {
    return currentHost != nullptr && currentHost->readings != nullptr;
}

class HostScope {
public:
    explicit HostScope(Host& host) : saved_(std::exchange(currentHost, &host)) {}
    HostScope(const HostScope&) = delete;
    HostScope& operator=(const HostScope&) = delete;
    ~HostScope() { currentHost = saved_; }

private:
    Host* saved_;
};

/// Throws Cancelled if the evaluation was asked to stop. Call it in every loop whose length the user decides.
void checkCancelled();

/// Waits for a place among the engine's heavy statements, and holds it until the result is dropped.
[[nodiscard]] std::shared_ptr<void> takeEngineTurn(const Host& host);

/// Waits, or throws Cancelled as soon as the evaluation is asked to stop.
void pause(Duration delay);

/// The same, as a delay that the query itself asks for.
void sleepFor(Duration delay);

/// Tells the user of something that does not fail the evaluation.
void warn(const QString& text);

/// The culture that a library function's optional argument names, or the document's if it is null.
const text::Culture& cultureOf(const Value& name);

} // namespace millrace::m
