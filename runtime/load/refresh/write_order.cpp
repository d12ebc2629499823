#include "runtime/load/refresh/write_order.h"

#include "model/dataflow/dataflow.h"
#include "runtime/languages/m/queries.h"
#include "runtime/load/destinations/load.h"

#include <filesystem>

namespace millrace {
namespace {

/// The same for every way to a file, whether or not it exists yet. A table of a database stays as it is.
QString resolved(const QString& place) {
    if (!place.startsWith('/')) {
        return place;
    }
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(place.toStdString(), error);
    return error ? place : QDir::cleanPath(QString::fromStdString(real.string())) + (place.endsWith('/') ? "/" : "");
}

/// The jobs from `from` to `to`, each of which depends on the next. Empty if there is no such chain.
std::vector<int> chainOf(const std::vector<Job>& jobs, int from, int to) {
    QHash<int, int> cameFrom{{from, from}};
    std::vector<int> reached{from};
    for (size_t next = 0; next < reached.size() && !cameFrom.contains(to); ++next) {
        for (const int dependency : jobs[reached[next]].dependsOn) {
            if (!cameFrom.contains(dependency)) {
                cameFrom.insert(dependency, reached[next]);
                reached.push_back(dependency);
            }
        }
    }
    if (!cameFrom.contains(to)) {
        return {};
    }
    std::vector<int> chain{to};
    while (chain.back() != from) {
        chain.push_back(cameFrom[chain.back()]);
    }
    std::ranges::reverse(chain);
    return chain;
}

} // namespace

WriteOrder::WriteOrder(const Dataflow& dataflow, const std::vector<Job>& jobs, const QStringList& loaded, m::Host host)
    : jobs_(jobs), known_(jobs), committed_(jobs.size()) {
    if (jobs.size() < 2) {
        return;
    }
    host.seeksDestination = true;
    m::Evaluator evaluator(dataflow.document(), host);
    for (int job = 0; job < std::ssize(jobs); ++job) {
        const Query& query = dataflow.query(jobs[job].query);
        if (loaded.contains(query.name)) {
            continue;
        }
        for (const Destination& destination : query.destinations) {
            if (dataflow.find(destination.query) == nullptr) {
                continue;
            }
            try {
                const Places places = m::failOnError([&] { return placesOf(evaluator, query, destination); });
                const bool replaces = destination.kind == Destination::Kind::File ||
                                      (destination.method == UpdateMethod::Replace && destination.upsertKeys.isEmpty());
                writes_.push_back({resolved(places.rows), job, true, replaces, places.part});
                if (query.setsErrorsAside) {
                    writes_.push_back({resolved(places.errors), job, false});
                }
            } catch (const Failure&) {
                continue; // The job itself fails with it.
            } catch (const Cancelled&) {
                return;
            }
        }
    }
}

/// A query that writes a table too, or whose staged rows go into it, reads it as the previous refresh left it.
bool WriteOrder::binds(int reader, const Write& write) const {
    const auto isOwn = [&](const Write& other) { return other.job == reader && other.place == write.place; };
    return std::ranges::none_of(writes_, isOwn) && chainOf(jobs_, write.job, reader).empty();
}

/// A query may read a database from one snapshot, which can be as old as its own start.
bool WriteOrder::isUnseen(int reader, const Write& write) const {
    const bool hasSnapshot = !write.place.startsWith('/') && committedAtStart_.contains(reader);
    return !(hasSnapshot ? committedAtStart_.value(reader) : committed_).at(write.job);
}

/// Otherwise a staged query would be of the earlier rows for the load that it feeds, and of the new ones for `reader`.
void WriteOrder::refuseSecondLook(int reader, const Write& write, const QString& place) const {
    for (const int job : unstored_) {
        if (readEarlier_.contains({job, write.place}) && !chainOf(jobs_, reader, job).empty()) {
            throw Failure(
                "It uses \"" + jobs_[job].query + "\", which reads '" + place + "' before \"" + jobs_[write.job].query +
                "\" loads it, but cannot be staged. Make that query a table of plain values, or a single value.");
        }
    }
}

void WriteOrder::beforeReading(int reader, const QString& place) {
    const QString path = writes_.empty() ? place : resolved(place);
    for (const Write& write : writes_) {
        const bool isThere = write.place.endsWith('/') ? (path + '/').startsWith(write.place) : path == write.place;
        if (!isThere) {
            continue;
        }
        const std::scoped_lock lock(mutex_);
        if (!binds(reader, write)) {
            readEarlier_.emplace(reader, write.place);
            continue;
        }
        refuseSecondLook(reader, write, place);
        if (const std::vector<int> cycle = chainOf(known_, write.job, reader); !cycle.empty()) {
            QStringList names('"' + jobs_[reader].query + '"');
            for (const int job : cycle) {
                names << '"' + jobs_[job].query + '"';
            }
            throw Failure("It reads '" + place + "', which " + names[1] +
                          " writes. So these queries need each other in a cycle: " + names.join(" -> ") + '.');
        }
        if (std::ranges::count(known_[reader].dependsOn, write.job) == 0) {
            known_[reader].dependsOn.push_back(write.job);
        }
        if (isUnseen(reader, write)) {
            throw TooEarly(write.job, place);
        }
    }
}

QStringList WriteOrder::writesInside(int reader, const QString& place) const {
    QStringList inside;
    const QString folder = (writes_.empty() ? place : resolved(place)) + '/';
    const std::scoped_lock lock(mutex_);
    for (const Write& write : writes_) {
        if (write.certain && isUnseen(reader, write) && write.place.startsWith(folder) && write.place != folder &&
            binds(reader, write)) {
            inside << write.place.mid(folder.size());
        }
    }
    inside.removeDuplicates();
    return inside;
}

void WriteOrder::refuseSharedReplace(int job) const {
    for (const Write& own : writes_) {
        const auto clashes = [&](const Write& other) {
            return other.job != job && other.certain && (own.replaces || other.replaces) && other.place == own.place &&
                   (own.part.isEmpty() || other.part.isEmpty() || own.part == other.part);
        };
        if (const auto other = own.job == job && own.certain ? std::ranges::find_if(writes_, clashes) : writes_.end();
            other != writes_.end()) {
            throw Failure("The query \"" + jobs_[other->job].query +
                          "\" loads the same destination, so one would replace the rows of the other. Append the two "
                          "queries into one, or load them apart.");
        }
    }
}

void WriteOrder::noteUnstored(int job) {
    const std::scoped_lock lock(mutex_);
    unstored_.push_back(job);
}

void WriteOrder::noteStarted(int job) {
    const std::scoped_lock lock(mutex_);
    committedAtStart_[job] = committed_;
}

void WriteOrder::noteCommitted(int job) {
    const std::scoped_lock lock(mutex_);
    committed_[job] = true;
}

std::vector<int> WriteOrder::dependenciesOf(int job) const {
    const std::scoped_lock lock(mutex_);
    return known_[job].dependsOn;
}

} // namespace millrace
