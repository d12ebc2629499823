#include "runtime/values/context/stamps.h"

#include "runtime/platform/storage.h"
#include "runtime/values/context/context.h"

#include <QCryptographicHash>

namespace millrace {
namespace {

// In the order of Readable. Tables keep these words with their partitions.
const QStringList kinds{"file", "folder", "tree", "table", "header", "unrepeatable", "database"};

void addEntries(QStringList& entries, const QString& folder, bool recursive) {
    const platform::Storage& storage = platform::storageOf(folder);
    for (const platform::Entry& entry : storage.list(folder).value_or(std::vector<platform::Entry>())) {
        const QString path = folder + '/' + entry.name;
        entries << path + ' ' + (entry.version ? *entry.version : storage.version(path));
        if (recursive && entry.isFolder && !entry.isLink) {
            addEntries(entries, path, true);
        }
    }
}

QString listingStamp(const QString& folder, bool recursive) {
    QStringList entries;
    addEntries(entries, folder, recursive);
    entries.sort();
    return QString::fromLatin1(QCryptographicHash::hash(entries.join('\n').toUtf8(), QCryptographicHash::Sha1).toHex());
}

} // namespace

QString keyOf(StampKind kind, const QString& name) {
    return kinds[int(kind)] + ':' + name;
}

m::Stamps stampOf(StampKind kind, const QString& name, const std::function<QString()>& present) {
    const QString key = keyOf(kind, name);
    m::Readings* consulted = m::currentContext != nullptr ? m::currentContext->consulted : nullptr;
    const bool isNew = consulted != nullptr && !consulted->has(key);
    if (!isNew && !m::keepsReadings()) {
        return {};
    }
    const m::Stamps stamps{{key, present()}};
    if (isNew) {
        consulted->add(stamps);
    }
    return m::keepsReadings() ? stamps : m::Stamps();
}

m::Stamps stampOf(StampKind kind, const QString& name) {
    return stampOf(kind, name, [&] { return presentStamp(kind, name); });
}

m::Stamps remoteStamp(StampKind kind, const QString& name, const QString& version) {
    return stampOf(kind, name, [&] { return "remote " + version; });
}

QString nameInKey(const QString& key) {
    return key.mid(key.indexOf(':') + 1);
}

bool isRemoteStamp(const QString& stamp) {
    return stamp.startsWith("remote ");
}

std::optional<StampKind> kindOf(const QString& key) {
    const qsizetype kind = kinds.indexOf(key.section(':', 0, 0));
    return kind < 0 ? std::nullopt : std::optional(StampKind(kind));
}

QString presentStamp(StampKind kind, const QString& name) {
    if (kind == StampKind::Folder || kind == StampKind::Tree) {
        return listingStamp(name, kind == StampKind::Tree);
    }
    return kind == StampKind::File ? platform::storageOf(name).version(name) : QString();
}

QStringList filesIn(const m::Stamps& stamps) {
    QStringList files;
    for (const QString& key : stamps.keys()) {
        if (key.startsWith(keyOf(StampKind::File, {}))) {
            files << key.section(':', 1);
        }
    }
    return files;
}

m::Stamps withoutHeaders(m::Stamps stamps) {
    stamps.removeIf(
        [](const m::Stamps::iterator& entry) { return entry.key().startsWith(keyOf(StampKind::Header, {})); });
    return stamps;
}

bool listsAnyOf(const QString& key, const m::Stamps& files) {
    if (!key.startsWith(keyOf(StampKind::Folder, {})) && !key.startsWith(keyOf(StampKind::Tree, {}))) {
        return false;
    }
    const QString inside = keyOf(StampKind::File, key.section(':', 1) + '/');
    const auto first = files.lowerBound(inside);
    return first != files.end() && first.key().startsWith(inside);
}

} // namespace millrace
