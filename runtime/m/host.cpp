#include "runtime/m/host.h"

#include "model/failure.h"
#include "runtime/engine/engine.h"
#include "runtime/m/observer.h"

#include <condition_variable>

namespace millrace::m {

void checkCancelled() {
    if (currentHost && currentHost->stop.stop_requested()) {
        throw Cancelled();
    }
}

std::shared_ptr<void> takeEngineTurn(const Host& host) {
    return host.engine->takeTurn(host.stop, [&host](bool waits) {
        if (host.observer) {
            host.observer->waitsForEngine(waits);
        }
    });
}

void sleepFor(Duration delay) {
    // Longer than anyone waits, and short enough for the clock to add.
    constexpr Ticks longest = 36'500 * ticksPerDay;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const std::chrono::nanoseconds length(std::clamp<Ticks>(delay.ticks, 0, longest) * 100);
    Observer* observer = host().observer;
    if (observer) {
        observer->idles(true);
    }
    std::condition_variable_any().wait_for(lock, host().stop, length, [] { return false; });
    if (observer) {
        observer->idles(false);
    }
    checkCancelled();
}

const text::Culture& cultureOf(const Value& name) {
    return name.isNull() ? *host().culture : text::Culture::named(name.text());
}

} // namespace millrace::m
