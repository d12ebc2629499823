#include "runtime/connections/access.h"

#include "model/dataflow/settings.h"
#include "runtime/connections/downloads.h"
#include "runtime/m/host.h"
#include "runtime/m/observer.h"
#include "runtime/m/values/error.h"

namespace millrace::connections {

Access::Access(QMap<QString, int> limits) : downloads(std::make_shared<Downloads>()), limits_(std::move(limits)) {}

void Access::require(const DataSource& source, Approval approval) const {
    if (asksFor.isEmpty() || approvalsOf(asksFor)[source] >= approval) {
        return;
    }
    const bool native = approval == Approval::NativeQueries;
    throw Failure((native ? "This dataflow wants to run its own SQL on " : "This dataflow wants to connect to ") +
                      source.name + '.',
                  m::currentSite.locate())
        .wanting({native ? Want::Kind::NativeQueries : Want::Kind::Connection, source.name});
}

bool Access::isFree(const DataSource& source) {
    return taken_[source] < limits_.value(source.name, Settings::defaultConnectionLimit);
}

void Access::awaitFree(const DataSource& source, std::unique_lock<std::mutex>& lock) {
    if (isFree(source)) {
        return;
    }
    const m::SourceWait waiting(source.name);
    if (!freed_.wait(lock, m::host().stop, [&] { return isFree(source); })) {
        throw Cancelled();
    }
}

Access::Place Access::take(const DataSource& source) {
    ++taken_[source];
    return {this, [source, alive = m::host().access](Access* access) mutable {
                // `readings_` keeps this function, which therefore must not keep the Access any longer.
                const auto untilDone = std::move(alive);
                const std::scoped_lock lock(access->mutex_);
                --access->taken_[source];
                access->freed_.notify_all();
            }};
}

Access::Place Access::takeBriefly(const DataSource& source) {
    std::unique_lock lock(mutex_);
    awaitFree(source, lock);
    return take(source);
}

Access::Place Access::takeForReading(const DataSource& source) {
    std::unique_lock lock(mutex_);
    auto& held = readings_[&m::host()];
    std::erase_if(held, [](const auto& entry) { return entry.second.expired(); });
    if (Place shared = held.contains(source) ? held[source].lock() : nullptr) {
        return shared;
    }
    if (held.empty() && !m::host().holdsEngineTurn) {
        awaitFree(source, lock);
    }
    Place place = take(source);
    held[source] = place;
    return place;
}

Access::Place Access::takeIfFree(const DataSource& source) {
    const std::scoped_lock lock(mutex_);
    return isFree(source) ? take(source) : nullptr;
}

Access& access() {
    if (!m::host().access) {
        throw Failure("Nothing here may reach a data source.");
    }
    return *m::host().access;
}

} // namespace millrace::connections
