#pragma once

#include "runtime/connections/approvals.h"

#include <QMap>

#include <condition_variable>
#include <memory>
#include <mutex>

namespace millrace::m {
struct Host;
}

namespace millrace::connections {

class Downloads;

/// The terms on which the evaluations of one run, or one preview, reach data sources. Any thread may use it, on behalf
/// of its current host.
class Access {
public:
    /// Sources that `limits` does not name have the default one.
    explicit Access(QMap<QString, int> limits = {});

    /// If set, the folder of a dataflow whose approvals decide what may be reached.
    QString asksFor;

    std::shared_ptr<Downloads> downloads;

    /// Throws a Failure that wants the approval, unless it has been given or none is asked for.
    void require(const DataSource& source, Approval approval) const;

    /// One of the connections that the source's limit allows, until it is dropped.
    using Place = std::shared_ptr<void>;

    /// For one request, during which nothing else is waited for.
    [[nodiscard]] Place takeBriefly(const DataSource& source);

    /// For as long as rows are read. An evaluation shares one place among its readings of a source. One that holds a
    /// place or a turn in the engine goes past the limit, since those that it would wait for may be waiting for it.
    [[nodiscard]] Place takeForReading(const DataSource& source);

    /// Null if none is free.
    [[nodiscard]] Place takeIfFree(const DataSource& source);

private:
    bool isFree(const DataSource& source);
    void awaitFree(const DataSource& source, std::unique_lock<std::mutex>& lock);
    Place take(const DataSource& source);

    QMap<QString, int> limits_;
    std::mutex mutex_;
    std::condition_variable_any freed_;
    std::map<DataSource, int> taken_;
    std::map<const m::Host*, std::map<DataSource, std::weak_ptr<void>>> readings_;
};

/// The current host's.
Access& access();

} // namespace millrace::connections
