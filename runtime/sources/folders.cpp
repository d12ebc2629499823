#include "runtime/sources/folders.h"

#include "runtime/m/observer.h"
#include "runtime/m/values/binary.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/rows.h"
#include "runtime/sources/stamps.h"

#include <QDir>

#include <array>
#include <map>

namespace millrace {
namespace {

using m::Kind;
using m::Value;

Value localTime(const QDateTime& moment) {
    const m::Ticks ticks = m::unixEpochDay * m::ticksPerDay + moment.toMSecsSinceEpoch() * (m::ticksPerSecond / 1000);
    return moment.isValid() ? Value(m::DateTimeZone{{ticks}}.toMachineZone().local) : Value();
}

plan::Row rowFor(const ListedFile& file) {
    const QString suffix = file.size ? QFileInfo(file.name).suffix() : QString();
    const Value attributes = m::makeRecord({{"Kind", file.size ? "File" : "Folder"},
                                            {"Size", file.size ? Value(*file.size) : Value()},
                                            {"ReadOnly", file.readOnly},
                                            {"Hidden", file.hidden},
                                            {"Directory", !file.size}});
    return {file.content,
            file.name,
            suffix.isEmpty() ? "" : "." + suffix,
            localTime(file.accessed),
            localTime(file.modified),
            localTime(file.created),
            attributes,
            file.folder};
}

plan::Row rowOnceWritten(const ListedFile& file) {
    constexpr std::array laterColumns{0, 3, 4, 5, 6};
    plan::Row row = rowFor(file);
    for (const int column : laterColumns) {
        row[column] = m::Lazy::defer([written = file.written, column] { return rowFor(written())[column].get(); });
    }
    return row;
}

QFileInfoList entriesOf(const QString& folder, QDir::Filters filters) {
    m::checkCancelled();
    const QFileInfo place(folder);
    if (!place.isDir() || !place.isReadable()) {
        throw m::Error("DataSource.NotFound",
                       (place.isDir() ? "Could not read folder '" : "Could not find folder '") + folder + "'.", folder);
    }
    QFileInfoList entries = QDir(folder).entryInfoList(filters | QDir::Hidden | QDir::NoDotAndDotDot, QDir::Name);
    // The drafts of loads that are under way.
    entries.removeIf([](const QFileInfo& entry) { return entry.fileName().startsWith(".millrace-"); });
    return entries;
}

QFileInfoList filesBelow(const QString& folder) {
    QFileInfoList files = entriesOf(folder, QDir::Files);
    for (const QFileInfo& inner : entriesOf(folder, QDir::Dirs | QDir::NoSymLinks)) {
        files << filesBelow(inner.filePath());
    }
    return files;
}

struct Listing {
    QString folder;
    QString shownAs;
    bool recursive = false;

    ListedFile describe(const QFileInfo& entry, bool isFolder) const {
        const QString parent = (shownAs.isEmpty() ? entry.path() : shownAs + entry.path().mid(folder.size())) + '/';
        const auto content = [entry, isFolder, inner = shownAs.isEmpty() ? shownAs : parent + entry.fileName()] {
            return isFolder ? folderContents(entry.filePath(), inner) : m::makeFileBinary(entry.filePath());
        };
        return {m::Lazy::defer(content),
                entry.fileName(),
                parent,
                isFolder ? std::nullopt : std::optional(entry.size()),
                entry.lastModified(),
                entry.birthTime(),
                entry.lastRead(),
                !entry.isWritable(),
                entry.isHidden()};
    }

    ListedFile describeComing(const QString& path) const {
        ListedFile file = describe(QFileInfo(path), false);
        file.written = [listing = *this, path] {
            m::observer().readsPlace(path);
            return listing.describe(QFileInfo(path), false);
        };
        return file;
    }

    /// With the files that other queries are about to write, so that a query which uses one waits for it.
    std::vector<ListedFile> files() const {
        m::observer().readsPlace(folder);
        std::map<QString, ListedFile> coming;
        for (const QString& relative : m::observer().writesInside(folder)) {
            const QString path = folder + '/' + (recursive ? relative : relative.section('/', 0, 0));
            if (relative.endsWith('/')) {
                continue;
            }
            const bool isFile = recursive || !relative.contains('/');
            coming.emplace(path, isFile ? describeComing(path) : describe(QFileInfo(path), true));
        }
        std::vector<ListedFile> all;
        if (coming.empty() || QFileInfo::exists(folder)) {
            for (const QFileInfo& entry : recursive ? filesBelow(folder) : entriesOf(folder, QDir::AllEntries)) {
                const auto awaited = coming.extract(entry.filePath());
                all.push_back(awaited ? awaited.mapped() : describe(entry, entry.isDir()));
            }
        }
        for (const auto& [path, file] : coming) {
            all.push_back(file);
        }
        return all;
    }
};

} // namespace

Value fileListing(const std::vector<ListedFile>& files, const m::Stamps& origin, Kind content) {
    std::vector<plan::Column> columns;
    for (const Kind kind :
         {content, Kind::Text, Kind::Text, Kind::DateTime, Kind::DateTime, Kind::DateTime, Kind::Record, Kind::Text}) {
        columns.push_back({m::primitiveType({kind, kind == Kind::DateTime}),
                           kind == Kind::Binary ? plan::Proven() : plan::Proven::of(kind)});
    }
    plan::Rows rows{{}, true};
    std::ranges::transform(files, std::back_inserter(rows.rows),
                           [](const ListedFile& file) { return file.written ? rowOnceWritten(file) : rowFor(file); });
    const QStringList names = {"Content",       "Name",         "Extension",  "Date accessed",
                               "Date modified", "Date created", "Attributes", "Folder Path"};
    return plan::makeTable(plan::Schema(names, columns),
                           {std::move(rows), {}, "It lists the files of a folder.", 0, origin});
}

Value folderFiles(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(Readable::Tree, folder);
    return fileListing(Listing{folder, shownAs, true}.files(), origin);
}

Value folderContents(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(Readable::Folder, folder);
    return fileListing(Listing{folder, shownAs}.files(), origin, Kind::Any);
}

} // namespace millrace
