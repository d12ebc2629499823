#include "runtime/load/accelerate/table_reader.h"

#include "model/kql/moments.h"
#include "runtime/connectors/delta/cache_segment.h"
#include "runtime/load/accelerate/stored_form.h"
#include "runtime/platform/files.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/evaluator/parallel.h"
#include "runtime/query/tables/planned_table.h"

#include <QUuid>

#include <numeric>

namespace millrace::accelerate {

namespace {

struct IndexedSegment : OpenSegment {
    using OpenSegment::OpenSegment;

    BlockIndex index;
};

/// What the log says of the values of a column in a data file. Where it says nothing, they may be any.
std::pair<qint64, qint64> boundsIn(const delta::Snapshot& table, const QString& path, const QString& column,
                                   kql::Type type) {
    const QJsonObject statistics = table.statisticsOf(path);
    const auto numberIn = [&](const QJsonValue& value) -> std::optional<qint64> {
        if (type == kql::Type::DateTime) {
            return kql::parseDateTime(value.toString());
        }
        // A writer may have rounded a larger one as a double.
        constexpr qint64 exact = qint64(1) << 53;
        return type <= kql::Type::Long && value.isDouble() && std::abs(value.toDouble()) < exact
                   ? std::optional(value.toInteger())
                   : std::nullopt;
    };
    const std::optional<qint64> least = numberIn(statistics[u"minValues"][column]);
    const std::optional<qint64> most = numberIn(statistics[u"maxValues"][column]);
    // Timestamps are cut to milliseconds there, and some writers cut them to seconds.
    return least && most ? std::pair(*least, *most + (type == kql::Type::DateTime ? kql::ticksPerSecond : 0))
                         : std::pair(Wanted().least, Wanted().most);
}

/// The first row and the last of each run of blocks. Runs are joined, the nearest first, until they are few.
std::vector<std::pair<qint64, qint64>> rangesOf(const std::vector<bool>& blocks) {
    constexpr size_t mostRanges = 48;
    for (qint64 gap = 0;; gap = (2 * gap) + 1) {
        std::vector<std::pair<qint64, qint64>> ranges;
        for (qint64 block = 0; block < std::ssize(blocks); ++block) {
            if (blocks[block]) {
                const bool continues = !ranges.empty() && ranges.back().second + 1 >= (block - gap) * blockRows;
                (continues ? ranges.back() : ranges.emplace_back(block * blockRows, 0)).second =
                    ((block + 1) * blockRows) - 1;
            }
        }
        if (ranges.size() <= mostRanges) {
            return ranges;
        }
    }
}

} // namespace

/// One version of a table, with one state of its cache.
struct TableReader::View {
    bool holds(const QString& cache) const {
        return cache.isEmpty() || (platform::changeStamp(Manifest::pathIn(cache)) == manifestStamp &&
                                   std::ranges::all_of(segments, [](const auto& segment) {
                                       return platform::changeStamp(segment->path) == segment->stamp;
                                   }));
    }

    qint64 rows() const {
        qint64 all = std::accumulate(uncachedRows.begin(), uncachedRows.end(), qint64(0));
        std::ranges::for_each(coverage.parts, [&](const Coverage::Part& part) { all += part.rows; });
        return all;
    }

    void addTo(ScanCounts& counts) const {
        counts.files += table->order.size();
        counts.cachedFiles += table->order.size() - coverage.uncached.size();
        counts.rows += rows();
    }

    /// Of each file that is not cached.
    const std::vector<std::pair<qint64, qint64>>& boundsOf(int column) const {
        std::vector<std::pair<qint64, qint64>>& known = bounds[column];
        const QString name = known.empty() ? delta::physicalName(*table, form.names[column]) : QString();
        while (std::ssize(known) < coverage.uncached.size()) {
            known.push_back(boundsIn(*table, coverage.uncached[std::ssize(known)], name, form.types[column].first));
        }
        return known;
    }

    std::shared_ptr<const delta::Snapshot> table;
    QString manifestStamp;
    Coverage coverage;
    StoredForm form;
    delta::Scan uncached;
    std::vector<qint64> uncachedRows;
    std::vector<std::shared_ptr<IndexedSegment>> segments;
    mutable std::map<int, std::vector<std::pair<qint64, qint64>>> bounds;
};

/// Writes the SELECT of the rows of a view that may be wanted, and counts them.
struct TableReader::Selection {
    QString select(engine::Statement& statement) {
        for (size_t i = 0; i < view.segments.size(); ++i) {
            addSegment(*view.segments[i], view.coverage.parts[i]);
        }
        addFiles(statement);
        QStringList names;
        while (names.size() < view.form.names.size()) {
            names << QString("v%1 AS p%1").arg(names.size());
        }
        return "SELECT " + names.join(", ") + ", place AS ordinal FROM (" + selects.join(" UNION ALL ") + ")";
    }

    QString place(const QString& own) const {
        return QString(", %1 + %2 AS place").arg(own).arg(qint64(selects.size()) << delta::Scan::rowBits);
    }

    void addSegment(IndexedSegment& segment, const Coverage::Part& part) {
        const QString items = "SELECT " + view.form.itemsOf(part.segment);
        std::vector<bool> blocks;
        for (const Wanted& each : wanted) {
            std::vector<bool> own = segment.index.blocksWith(each, segment.name(), engine);
            if (!blocks.empty() && !own.empty()) {
                std::transform(own.begin(), own.end(), blocks.begin(), own.begin(), std::logical_and());
            }
            blocks = own.empty() ? blocks : own;
        }
        if (blocks.empty()) {
            selects << items + place("rowid") + segment.rowsOf(part);
            return;
        }
        const auto files = segment.index.filesOfBlocks(segment.name(), engine);
        std::vector<bool> isRead(part.segment.files.size());
        qint64 rows = 0;
        for (const auto& [first, last] : rangesOf(blocks)) {
            selects << items + place("rowid") +
                           segment.rowsOf(
                               part, {QString("block BETWEEN %1 AND %2").arg(first / blockRows).arg(last / blockRows)});
            rows += last - first + 1;
            for (qint64 block = first / blockRows; block <= last / blockRows; ++block) {
                std::fill(isRead.begin() + files[block].first, isRead.begin() + files[block].second + 1, true);
            }
        }
        std::ranges::for_each(part.outdated, [&](int file) { isRead[file] = true; });
        counts.skippedFiles += std::ranges::count(isRead, false);
        counts.skippedRows += std::max<qint64>(0, part.rows - rows);
    }

    void addFiles(engine::Statement& statement) {
        QStringList paths;
        for (qsizetype file = 0; file < view.coverage.uncached.size(); ++file) {
            const auto mayHold = [&](const Wanted& each) {
                return view.boundsOf(each.column)[file].first <= each.most &&
                       view.boundsOf(each.column)[file].second >= each.least;
            };
            if (std::ranges::all_of(wanted, mayHold)) {
                paths << view.coverage.uncached[file];
            } else {
                ++counts.skippedFiles;
                counts.skippedRows += view.uncachedRows[file];
            }
        }
        if (selects.isEmpty() || !paths.isEmpty()) {
            const QString rows =
                (paths.size() == view.coverage.uncached.size() ? view.uncached
                                                               : delta::Scan(*view.table, paths, engine))
                    .select(statement);
            selects << "SELECT " + view.form.itemsOfScan() + place("ordinal") + " FROM (" + rows + ")";
        }
    }

    const View& view;
    const std::vector<Wanted>& wanted;
    const std::shared_ptr<Engine>& engine;
    ScanCounts& counts;
    QStringList selects;
};

void TableReader::begin(bool usesCaches, Clock::time_point askedAt) {
    usesCaches_ = usesCaches;
    askedAt_ = askedAt;
    counts_ = std::make_shared<ScanCounts>();
    read_.clear();
    suspects_ = std::exchange(segmentsRead_, {});
}

m::TableRef TableReader::read(const QString& folder, const QString& cache, std::chrono::milliseconds maxAge) {
    const std::shared_ptr<const View> view =
        viewOf(newest(folder, std::min(askedAt_, Clock::now() - maxAge)), usesCaches_ ? cache : QString());
    std::ranges::transform(view->segments, std::back_inserter(segmentsRead_),
                           [](const auto& segment) { return segment->path; });
    return read_.emplace_back(tableOf(view, {}), view).first;
}

m::TableRef TableReader::narrowed(const m::TableRef& table, const std::vector<kql::Hint>& hints) {
    const auto found = std::ranges::find_if(read_, [&](const auto& each) { return each.first.get() == table.get(); });
    return found == read_.end() ? table : tableOf(found->second, wantedBy(hints));
}

m::TableRef TableReader::tableOf(const std::shared_ptr<const View>& view, const std::vector<Wanted>& wanted) {
    plan::EngineScan scan{[=, engine = engine_, counts = counts_](engine::Statement& statement) {
        view->addTo(*counts);
        return Selection{*view, wanted, engine, *counts}.select(statement);
    }};
    scan.rows = view->coverage.uncached.isEmpty() && wanted.empty() ? std::optional(view->rows()) : std::nullopt;
    return plan::makeTable(view->form.schema(), {std::move(scan)});
}

ScanCounts TableReader::counts() const {
    ScanCounts counts = *counts_;
    if (counts.files == 0) { // The answer needed no scan, as a count of cached rows does not.
        std::ranges::for_each(read_, [&](const auto& each) { each.second->addTo(counts); });
    }
    return counts;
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
        // The window asks this every few seconds.
        const auto table = newest(shortcut.folder, Clock::now() - std::chrono::seconds(30));
        return shortcut.isAccelerated()
                   ? Backlog(*table, shortcut.policy.value(), shortcuts.budgetMb(), manifest).progress
                   : Progress();
    } catch (const Failure& failure) {
        return {.cacheBytes = manifest.bytes(), .problem = failure.toString()};
    }
}

/// A log only grows, so it is the same while its newest entry is, and no next one is there.
std::shared_ptr<const delta::Snapshot> TableReader::newest(const QString& folder, Clock::time_point asOf) {
    const auto stampOf = [&](qint64 version) {
        return platform::storageOf(folder).version(delta::pathInLog(folder, version, ".json"));
    };
    const bool isRemote = platform::remoteStorageOf(folder) != nullptr;
    const auto now = Clock::now();
    Log& log = logs_[folder];
    if (isRemote && log.table && log.checkedAt >= asOf) {
        return log.table;
    }
    // A server is asked for both at once, so that it takes one round trip.
    std::array<QString, 2> stamps;
    std::atomic<int> next = log.stamp.isEmpty() ? 2 : 0;
    m::runOnThreads(isRemote ? 2 : 1,
                    [&, version = log.table ? log.table->version : 0](const std::stop_token& /*stop*/) {
                        for (int i = next++; i < 2; i = next++) {
                            stamps.at(i) = stampOf(version + i);
                        }
                    });
    if (log.stamp.isEmpty() || stamps[0] != log.stamp || !stamps[1].isEmpty()) {
        const auto table = std::make_shared<const delta::Snapshot>(delta::Snapshot::read(folder, engine_));
        if (!table->exists()) {
            throw Failure("There is no Delta table in '" + folder + "'.");
        }
        log = {table, stampOf(table->version)};
    }
    log.checkedAt = now;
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
    for (const QString& path : coverage.uncached) {
        fresh.uncachedRows.push_back(table->statisticsOf(path).value(u"numRecords").toInteger());
    }
    const auto open = view ? view->segments : decltype(view->segments)();
    for (const Coverage::Part& part : coverage.parts) {
        const QString path = cache + '/' + part.segment.name;
        const auto found = std::ranges::find_if(open, [&](const auto& segment) { return segment->path == path; });
        fresh.segments.push_back(
            found != open.end() ? *found : std::make_shared<IndexedSegment>(path, part.segment.stamp, engine_));
    }
    return view = std::make_shared<const View>(std::move(fresh));
}

} // namespace millrace::accelerate
