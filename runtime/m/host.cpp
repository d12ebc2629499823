#include "runtime/m/host.h"

#include "model/failure.h"
#include "runtime/engine/engine.h"
#include "runtime/m/observer.h"

#include <condition_variable>

namespace millrace::m {

Observer& observer() {
    static class : public Observer {
        void warns(const QString& /*text*/) override {}
    } nobody;
    return currentHost != nullptr && currentHost->observer != nullptr ? *currentHost->observer : nobody;
}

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

void pause(Duration delay) {
    // Longer than anyone waits, and short enough for the clock to add.
    constexpr Ticks longest = 36'500 * ticksPerDay;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    const std::chrono::nanoseconds length(std::clamp<Ticks>(delay.ticks, 0, longest) * 100);
    std::condition_variable_any().wait_for(lock, host().stop, length, [] { return false; });
    checkCancelled();
}

void sleepFor(Duration delay) {
    const Idling idling;
    pause(delay);
}

void warn(const QString& text) {
    observer().warns(text);
}

const text::Culture& cultureOf(const Value& name) {
    return name.isNull() ? *host().culture : text::Culture::named(name.text());
}

} // namespace millrace::m
