#include "runtime/connections/access.h"

#include "model/dataflow/settings.h"
#include "runtime/connections/downloads.h"
#include "runtime/engine/engine.h"
#include "runtime/m/host.h"
#include "runtime/m/observer.h"
#include "runtime/m/values/error.h"

#include <QScopeGuard>

#include <condition_variable>
#include <list>
#include <set>

namespace millrace::connections {
namespace {

/// Who has a place at which source, and who waits for one.
struct Places {
    struct Taken {
        const Access* query;
        DataSource source;
        Access::Release release;
    };

    struct Waiting {
        const Access* query;
        DataSource source;
        int limit;
    };

    bool isFree(const DataSource& source, int limit) const {
        return std::ranges::count(taken, source, &Taken::source) < limit;
    }

    /// The waits that can never end, because every place that they wait for is kept by a query that has such a wait.
    std::list<Waiting> deadlocked() const {
        std::list<Waiting> left = waiting;
        for (size_t ended = 1; ended > 0;) {
            std::set<const Access*> stuck;
            std::ranges::transform(left, std::inserter(stuck, stuck.end()), &Waiting::query);
            ended = left.remove_if([&](const Waiting& wait) {
                return std::ranges::count_if(taken, [&](const Taken& place) {
                           return place.source == wait.source && place.release && stuck.contains(place.query);
                       }) < wait.limit;
            });
        }
        return left;
    }

    /// What a query that waits has to release first. Empty if waiting will do.
    Access::Release obstacleTo(const Waiting& own) const {
        std::optional<std::list<Waiting>> stuck;
        for (const Taken& place : taken) {
            if (place.query != own.query || !place.release) {
                continue;
            }
            if (!stuck) {
                stuck = deadlocked();
            }
            if (place.source == own.source || std::ranges::count(*stuck, place.source, &Waiting::source) > 0) {
                return place.release;
            }
        }
        return {};
    }

    /// The mutex is held.
    Access::Place add(Taken place) {
        changed.notify_all();
        return {this, [entry = taken.insert(taken.end(), std::move(place))](Places* all) {
                    const std::scoped_lock lock(all->mutex);
                    all->taken.erase(entry);
                    all->changed.notify_all();
                }};
    }

    std::mutex mutex;
    std::condition_variable_any changed;
    std::list<Taken> taken;
    std::list<Waiting> waiting;
};

Places& places() {
    static Places all;
    return all;
}

} // namespace

Access::Access(QMap<QString, int> limits) : downloads(std::make_shared<Downloads>()), limits_(std::move(limits)) {}

std::shared_ptr<Access> Access::forQuery() {
    if (isForQuery_) {
        return shared_from_this();
    }
    auto own = std::make_shared<Access>(limits_);
    own->asksFor = asksFor;
    own->downloads = downloads;
    own->isForQuery_ = true;
    return own;
}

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

int Access::limitOf(const DataSource& source) const {
    return limits_.value(source.name, Settings::defaultConnectionLimit);
}

Access::Place Access::take(const DataSource& source, Release release) {
    Places& all = places();
    const Places::Waiting own{this, source, limitOf(source)};
    for (;;) {
        std::optional<m::SourceWait> shown;
        std::shared_ptr<void> lentTurn;
        Release obstacle;
        {
            std::unique_lock lock(all.mutex);
            const auto entry = all.waiting.insert(all.waiting.end(), own);
            const auto leaving = qScopeGuard([&] { all.waiting.erase(entry); });
            const auto mayGoOn = [&] { return all.isFree(source, own.limit) || (obstacle = all.obstacleTo(own)); };
            if (!mayGoOn()) {
                shown.emplace(source.name);
                // Whoever has the place may need a turn in the engine to be done with it.
                lentTurn = m::host().holdsEngineTurn ? m::host().engine->lendTurn() : nullptr;
                if (!all.changed.wait(lock, m::host().stop, mayGoOn)) {
                    throw Cancelled();
                }
            }
            if (!obstacle) {
                return all.add({this, source, std::move(release)});
            }
        }
        m::checkCancelled();
        obstacle();
    }
}

Access::Place Access::takeIfFree(const DataSource& source, Release release) {
    Places& all = places();
    const std::scoped_lock lock(all.mutex);
    const bool isWanted = std::ranges::count(all.waiting, source, &Places::Waiting::source) > 0;
    return !isWanted && all.isFree(source, limitOf(source)) ? all.add({this, source, std::move(release)}) : nullptr;
}

void Access::releaseAll() const {
    std::unique_lock lock(places().mutex);
    const std::list<Places::Taken> taken = places().taken;
    lock.unlock();
    for (const Places::Taken& place : taken) {
        if (place.query == this && place.release) {
            place.release();
        }
    }
}

Access& access() {
    if (!m::host().access) {
        throw Failure("Nothing here may reach a data source.");
    }
    return *m::host().access;
}

} // namespace millrace::connections
