#include "runtime/load/accelerate/table_reader.h"

#include "runtime/load/accelerate/stored_form.h"
#include "runtime/platform/files.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/tables/planned_table.h"

#include <QUuid>

namespace millrace::accelerate {

/// Attached read-only when it is first needed, which a count never makes it.
class TableReader::OpenSegment {
public:
    OpenSegment(QString file, QString published, std::shared_ptr<Engine> engine)
        : path(std::move(file)), stamp(std::move(published)), engine_(std::move(engine)) {}
    OpenSegment(const OpenSegment&) = delete;
    OpenSegment& operator=(const OpenSegment&) = delete;

    ~OpenSegment() {
        if (attached_) {
            engine::detach(engine_, alias_);
        }
    }

    QString table() {
        if (!attached_) {
            engine::Statement(engine_, {})
                .start("ATTACH " + engine::quoteText(path) + " AS " + alias_ + " (TYPE duckdb, READ_ONLY)");
            attached_ = true;
        }
        return alias_ + ".t";
    }

    const QString path;
    const QString stamp;

private:
    QString alias_ = "segment_" + QUuid::createUuid().toString(QUuid::Id128);
    std::shared_ptr<Engine> engine_;
    bool attached_ = false;
};

/// One version of a table, with one state of its cache.
struct TableReader::View {
    bool holds(const QString& cache) const {
        return cache.isEmpty() || (platform::changeStamp(Manifest::pathIn(cache)) == manifestStamp &&
                                   std::ranges::all_of(segments, [](const auto& segment) {
                                       return platform::changeStamp(segment->path) == segment->stamp;
                                   }));
    }

    QString select(engine::Statement& statement) const {
        QString columns;
        for (int i = 0; i < form.names.size(); ++i) {
            columns += "p" + QString::number(i) + ", ";
        }
        QStringList selects;
        const auto ordinal = [&](const QString& own) {
            return QString("%1 + %2 AS ordinal").arg(own).arg(qint64(selects.size()) << delta::Scan::rowBits);
        };
        for (size_t i = 0; i < segments.size(); ++i) {
            QStringList skipped;
            std::ranges::transform(coverage.parts[i].outdated, std::back_inserter(skipped),
                                   [](int file) { return QString::number(file); });
            selects << "SELECT " + columns + ordinal("rowid") + " FROM " + segments[i]->table() +
                           (skipped.isEmpty() ? "" : " WHERE file NOT IN (" + skipped.join(", ") + ")");
        }
        if (selects.isEmpty() || !coverage.uncached.isEmpty()) {
            selects << form.select(uncached.select(statement), ordinal("ordinal"));
        }
        return selects.join(" UNION ALL ");
    }

    std::shared_ptr<const delta::Snapshot> table;
    QString manifestStamp;
    Coverage coverage;
    StoredForm form;
    delta::Scan uncached;
    std::vector<std::shared_ptr<OpenSegment>> segments;
};

void TableReader::begin(bool usesCaches) {
    usesCaches_ = usesCaches;
    fileCounts_ = {};
    suspects_ = std::exchange(segmentsRead_, {});
}

m::TableRef TableReader::read(const QString& folder, const QString& cache) {
    const std::shared_ptr<const View> view = viewOf(newest(folder), usesCaches_ ? cache : QString());
    fileCounts_.files += view->table->order.size();
    fileCounts_.cachedFiles += view->table->order.size() - view->coverage.uncached.size();
    plan::EngineScan scan{[view](engine::Statement& statement) { return view->select(statement); }};
    qint64 rows = 0;
    for (size_t i = 0; i < view->segments.size(); ++i) {
        rows += view->coverage.parts[i].rows;
        segmentsRead_ << view->segments[i]->path;
    }
    scan.rows = view->coverage.uncached.isEmpty() ? std::optional(rows) : std::nullopt;
    return plan::makeTable(view->form.schema(), {std::move(scan)});
}

void TableReader::dropSuspects() {
    for (const QString& path : std::exchange(suspects_, {})) {
        QFile::remove(path);
    }
    views_.clear();
}

Progress TableReader::progressOf(const Shortcuts& shortcuts, const Shortcut& shortcut) {
    const Manifest manifest = Manifest::read(cachesFolder(shortcuts.database()) + '/' + shortcut.name);
    try {
        const auto table = newest(shortcut.folder);
        return shortcut.isAccelerated()
                   ? Backlog(*table, shortcut.policy.value(), shortcuts.budgetMb(), manifest).progress
                   : Progress();
    } catch (const Failure& failure) {
        return {.cacheBytes = manifest.bytes(), .problem = failure.toString()};
    }
}

/// A log only grows, so it is the same while its newest entry is, and no next one is there.
std::shared_ptr<const delta::Snapshot> TableReader::newest(const QString& folder) {
    const auto stampOf = [&](qint64 version) {
        return platform::changeStamp(delta::pathInLog(folder, version, ".json"));
    };
    Log& log = logs_[folder];
    if (log.stamp.isEmpty() || stampOf(log.table->version) != log.stamp || !stampOf(log.table->version + 1).isEmpty()) {
        const auto table = std::make_shared<const delta::Snapshot>(delta::Snapshot::read(folder, engine_));
        if (!table->exists()) {
            throw Failure("There is no Delta table in '" + folder + "'.");
        }
        log = {table, stampOf(table->version)};
    }
    return log.table;
}

std::shared_ptr<const TableReader::View> TableReader::viewOf(const std::shared_ptr<const delta::Snapshot>& table,
                                                             const QString& cache) {
    std::shared_ptr<const View>& view = views_[{table->folder, cache}];
    if (view && view->table == table && view->holds(cache)) {
        return view;
    }
    const QString stamp = cache.isEmpty() ? QString() : platform::changeStamp(Manifest::pathIn(cache));
    const Coverage coverage(*table, table->order, cache.isEmpty() ? Manifest() : Manifest::read(cache));
    View fresh{table, stamp, coverage, StoredForm(*table, coverage.uncached),
               delta::Scan(*table, coverage.uncached, engine_)};
    const auto open = view ? view->segments : decltype(view->segments)();
    for (const Coverage::Part& part : coverage.parts) {
        const QString path = cache + '/' + part.segment.name;
        const auto found = std::ranges::find(open, path, &OpenSegment::path);
        fresh.segments.push_back(
            found != open.end() ? *found : std::make_shared<OpenSegment>(path, part.segment.stamp, engine_));
    }
    return view = std::make_shared<const View>(std::move(fresh));
}

} // namespace millrace::accelerate
