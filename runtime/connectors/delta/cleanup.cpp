#include "runtime/connectors/delta/cleanup.h"

#include "runtime/connectors/delta/properties.h"
#include "runtime/platform/remote_storage.h"

#include <QRegularExpression>

namespace millrace::delta {
namespace {

constexpr qint64 day = 86'400'000;

qint64 ago(qint64 milliseconds) {
    return QDateTime::currentMSecsSinceEpoch() - milliseconds;
}

qint64 modified(const QString& path) {
    return platform::storageOf(path).describe(path).value_or(platform::Entry()).modified.toMSecsSinceEpoch();
}

QString nameOf(const Snapshot& table, const QString& path) {
    const QString file = table.locate(path);
    return file.mid(file.lastIndexOf('/') + 1);
}

QSet<QString> namesOf(const Snapshot& table, const QStringList& paths) {
    QSet<QString> names;
    for (const QString& path : paths) {
        names << nameOf(table, path);
    }
    return names;
}

/// Files that left the table before this moment may go. A retention that cannot be read keeps everything.
qint64 retentionCutoff(const Snapshot& table) {
    return cutoffOf(table, "delta.deletedFileRetentionDuration", ago(7 * day)).value_or(0);
}

/// A writer need not say when a file left.
bool hasExpired(const QJsonObject& tombstone, qint64 cutoff) {
    return tombstone[u"deletionTimestamp"].toInteger(cutoff) < cutoff;
}

/// The Parquet files right in the table's folder that are not in its newest version.
QSet<QString> spareFiles(const Snapshot& table) {
    const QSet<QString> live = namesOf(table, table.order);
    QSet<QString> spare;
    for (const QString& name : platform::storageOf(table.folder).fileNames(table.folder)) {
        if (name.endsWith(".parquet") && !name.startsWith('.') && !live.contains(name)) {
            spare << platform::cleanPath(table.folder + '/' + name);
        }
    }
    return spare;
}

QString fileOf(const Snapshot& table, const QJsonObject& tombstone) {
    const QString path = tombstone[u"path"].toString();
    return isRemote(path) ? path : platform::cleanPath(table.locate(path));
}

} // namespace

std::vector<QJsonObject> tombstonesToKeep(const Snapshot& table) {
    const qint64 cutoff = retentionCutoff(table);
    const QSet<QString> spare = spareFiles(table);
    std::vector<QJsonObject> kept;
    std::ranges::copy_if(table.tombstones, std::back_inserter(kept), [&](const QJsonObject& tombstone) {
        return !hasExpired(tombstone, cutoff) || spare.contains(fileOf(table, tombstone));
    });
    return kept;
}

QSet<QString> knownFileNames(const Snapshot& table) {
    return namesOf(table, table.order + table.tombstones.keys());
}

void removeOldFiles(const Snapshot& table) {
    if (!table.exists()) {
        return;
    }
    const qint64 cutoff = retentionCutoff(table);
    QSet<QString> spare = spareFiles(table);
    if (platform::remoteStorageOf(table.folder) != nullptr) {
        // Others share such a table, and clean up after themselves.
        static const QRegularExpression own(R"(/part-[0-9a-f]{32}-[^/]*\z)");
        spare.removeIf([](const QString& file) { return !file.contains(own); });
    }
    for (const QJsonObject& tombstone : table.tombstones) {
        if (hasExpired(tombstone, cutoff) && spare.contains(fileOf(table, tombstone))) {
            platform::storageOf(table.folder).remove(fileOf(table, tombstone));
        }
    }
}

bool mayBeRemovedSoon(const Snapshot& table, const QString& path) {
    return table.tombstones.contains(path) && hasExpired(table.tombstones[path], retentionCutoff(table) + day);
}

void removeOldLog(const Snapshot& table) {
    if (flagOf(table, "delta.enableExpiredLogCleanup", true) != true) {
        return;
    }
    // Never sooner: a writer that began before an entry was removed could take its version a second time.
    const qint64 latest = ago(30 * day);
    const qint64 expiry = std::min(cutoffOf(table, "delta.logRetentionDuration", latest).value_or(0), latest);
    const LogListing log = LogListing::of(table.folder);
    qint64 oldestKept = 0;
    for (const auto [version, parts] : log.checkpoints.asKeyValueRange()) {
        if (modified(parts[0]) >= expiry) {
            break;
        }
        oldestKept = version;
    }
    for (auto entry = log.entries.begin(); entry != log.entries.lowerBound(oldestKept); ++entry) {
        platform::storageOf(table.folder).remove(*entry);
    }
    for (auto parts = log.checkpoints.begin(); parts != log.checkpoints.lowerBound(oldestKept); ++parts) {
        for (const QString& part : *parts) {
            platform::storageOf(table.folder).remove(part);
        }
    }
}

} // namespace millrace::delta
