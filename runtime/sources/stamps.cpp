#include "runtime/sources/stamps.h"

#include "runtime/delta/log.h"
#include "runtime/m/host.h"
#include "runtime/platform/files.h"

#include <QCryptographicHash>
#include <QDirIterator>

namespace millrace {
namespace {

// In the order of Readable. Tables keep these words with their partitions.
const QStringList kinds{"file", "folder", "tree", "table", "header", "unrepeatable", "database"};

QString listingStamp(const QString& folder, QDirIterator::IteratorFlags flags) {
    QStringList entries;
    for (QDirIterator entry(folder, QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot, flags); entry.hasNext();) {
        const QString path = entry.next();
        entries << path + ' ' + platform::changeStamp(path);
    }
    entries.sort();
    return QString::fromLatin1(QCryptographicHash::hash(entries.join('\n').toUtf8(), QCryptographicHash::Sha1).toHex());
}

QString presentStamp(Readable kind, const QString& name) {
    switch (kind) {
    case Readable::File:
        return platform::changeStamp(name);
    case Readable::Folder:
        return listingStamp(name, QDirIterator::NoIteratorFlags);
    case Readable::Tree:
        return listingStamp(name, QDirIterator::Subdirectories);
    case Readable::Table: {
        const QMap<qint64, QString> entries = delta::LogListing::of(name).entries;
        const qint64 version = entries.isEmpty() ? 0 : entries.lastKey();
        return QString::number(version) + ' ' + platform::changeStamp(delta::pathInLog(name, version, ".json"));
    }
    default:
        return {};
    }
}

} // namespace

QString keyOf(Readable kind, const QString& name) {
    return kinds[int(kind)] + ':' + name;
}

m::Stamps stampOf(Readable kind, const QString& name) {
    return m::keepsReadings() ? m::Stamps{{keyOf(kind, name), presentStamp(kind, name)}} : m::Stamps();
}

m::Stamps remoteStamp(Readable kind, const QString& name, const QString& version) {
    return m::keepsReadings() ? m::Stamps{{keyOf(kind, name), "remote " + version}} : m::Stamps();
}

bool stillHold(const m::Stamps& stamps) {
    return std::all_of(stamps.keyValueBegin(), stamps.keyValueEnd(), [](const auto& entry) {
        const qsizetype kind = kinds.indexOf(entry.first.section(':', 0, 0));
        return kind >= 0 && Readable(kind) != Readable::Unrepeatable &&
               presentStamp(Readable(kind), entry.first.section(':', 1)) == entry.second;
    });
}

QStringList filesIn(const m::Stamps& stamps) {
    QStringList files;
    for (const QString& key : stamps.keys()) {
        if (key.startsWith(keyOf(Readable::File, {}))) {
            files << key.section(':', 1);
        }
    }
    return files;
}

m::Stamps withoutHeaders(m::Stamps stamps) {
    stamps.removeIf(
        [](const m::Stamps::iterator& entry) { return entry.key().startsWith(keyOf(Readable::Header, {})); });
    return stamps;
}

bool listsAnyOf(const QString& key, const m::Stamps& files) {
    if (!key.startsWith(keyOf(Readable::Folder, {})) && !key.startsWith(keyOf(Readable::Tree, {}))) {
        return false;
    }
    const QString inside = keyOf(Readable::File, key.section(':', 1) + '/');
    const auto first = files.lowerBound(inside);
    return first != files.end() && first.key().startsWith(inside);
}

} // namespace millrace
