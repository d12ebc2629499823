#pragma once

#include "runtime/connectors/connections/approvals.h"
#include "runtime/query/evaluator/host.h"

#include <QMap>

#include <functional>
#include <memory>
#include <mutex>
#include <typeindex>

namespace millrace::connections {

class Downloads;

/// The terms on which the evaluations of one run, or one preview, reach data sources. Any thread may use it, on behalf
/// of its current host. Connections are counted for the whole process.
class Access final : public m::SourceAccess, public std::enable_shared_from_this<Access> {
public:
    /// Sources that `limits` does not name have the default one.
    explicit Access(QMap<QString, int> limits = {});

    /// If set, the folder of a dataflow whose approvals decide what may be reached.
    QString asksFor;
    bool refusesAll = false; ///< For finding out which server a query would reach.

    bool readsCaches = true; ///< Of accelerated shortcuts. Fast Copy and partitions need the files themselves.
    std::shared_ptr<Downloads> downloads;

    std::shared_ptr<m::SourceAccess> forQuery() override;

    /// The query's one `T` for that source, which lasts as long as this does.
    template <typename T>
    std::shared_ptr<T> stateOf(const DataSource& source) {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<void>& state = states_[{typeid(T), source.name}];
        state = state ? state : std::make_shared<T>();
        return std::static_pointer_cast<T>(state);
    }

    /// Throws a Failure that wants the approval, unless it has been given or none is asked for.
    void require(const DataSource& source, Approval approval) const;

    /// One of the connections that the source's limit allows, until it is dropped.
    using Permit = std::shared_ptr<void>;

    /// Reads what is left of a result into a file, closes the connection and drops its permit.
    using Release = std::function<void()>;

    /// For one request, during which no other permit is waited for.
    [[nodiscard]] Permit takeBriefly(const DataSource& source) { return take(source, {}); }

    /// For a connection that stays open while the query does other things. `release` is called, by a thread of the
    /// same query, where that query would otherwise wait for itself, or for another that waits for it.
    [[nodiscard]] Permit take(const DataSource& source, Release release);

    /// Null if none is free, or if anyone waits for one.
    [[nodiscard]] Permit takeIfFree(const DataSource& source, Release release);

    /// Ends all that the query has open, and so the locks that it holds in any database.
    void releaseAll() const;

private:
    int limitOf(const DataSource& source) const;

    QMap<QString, int> limits_;
    bool isForQuery_ = false;
    std::mutex mutex_;
    std::map<std::pair<std::type_index, QString>, std::shared_ptr<void>> states_;
};

/// While it lives, this thread may reach any server, on behalf of no evaluation.
class SeparateAccess {
public:
    explicit SeparateAccess(std::stop_token stop) : scope_(host_) {
        host_.stop = std::move(stop);
        host_.access = std::make_shared<Access>();
    }

private:
    m::Host host_;
    m::ContextScope scope_;
};

/// Throws a Failure if the host has none.
Access& accessOf(const m::Host& host);

/// The current host's.
Access& access();

} // namespace millrace::connections
