#pragma once

#include "runtime/load/accelerate/backlog.h"
#include "runtime/load/accelerate/block_index.h"
#include "runtime/load/accelerate/scan_counts.h"
#include "runtime/values/table.h"

namespace millrace::accelerate {

/// Reads Delta tables for KQL, each at its newest version: from the segments that hold its files, and from the files
/// that none holds. Between queries it remembers logs and keeps segments open, but no rows.
/// One thread uses it at a time. Throws Failure.
class TableReader {
public:
    explicit TableReader(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

    using Clock = std::chrono::steady_clock;

    /// What a server has said of a table since the user asked is taken to hold.
    void begin(bool usesCaches, Clock::time_point askedAt = Clock::now());

    /// `cache` is the folder of its segments, or empty. What a server has said also holds for `maxAge`.
    m::TableRef read(const QString& folder, const QString& cache, std::chrono::milliseconds maxAge = {});

    /// A table that `read` has given since `begin`, perhaps without rows that the hints rule out.
    m::TableRef narrowed(const m::TableRef& table, const std::vector<kql::Hint>& hints);

    /// Of the statements that have been written since `begin`.
    ScanCounts counts() const;
    bool hasReadCache() const { return !segmentsRead_.isEmpty(); }

    /// Removes the segments that were read in the attempt before this one, so that they are filled anew.
    void dropSuspects();

    /// What keeps a cache from filling is in the result, and not thrown.
    Progress progressOf(const Shortcuts& shortcuts, const Shortcut& shortcut);

private:
    struct Log {
        std::shared_ptr<const delta::Snapshot> table;
        QString stamp; ///< Of its newest entry.
        Clock::time_point checkedAt;
    };
    struct View;
    struct Selection;

    m::TableRef tableOf(const std::shared_ptr<const View>& view, const std::vector<Wanted>& wanted);
    std::shared_ptr<const delta::Snapshot> newest(const QString& folder, Clock::time_point asOf);
    std::shared_ptr<const View> viewOf(const std::shared_ptr<const delta::Snapshot>& table, const QString& cache);

    std::shared_ptr<Engine> engine_;
    QHash<QString, Log> logs_;
    QHash<std::pair<QString, QString>, std::shared_ptr<const View>> views_;
    bool usesCaches_ = true;
    Clock::time_point askedAt_;
    std::shared_ptr<ScanCounts> counts_;
    std::vector<std::pair<m::TableRef, std::shared_ptr<const View>>> read_;
    QStringList segmentsRead_;
    QStringList suspects_;
};

} // namespace millrace::accelerate
