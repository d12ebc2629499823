#include "runtime/connectors/files/folders.h"

#include "model/fabric/bindings.h"
#include "runtime/platform/storage.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/stamps.h"

#include <QFileInfo>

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

m::Row rowFor(const ListedFile& file) {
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

m::Row rowOnceWritten(const ListedFile& file) {
    constexpr std::array laterColumns{0, 3, 4, 5, 6};
    m::Row row = rowFor(file);
    for (const int column : laterColumns) {
        row[column] = m::Lazy::defer([written = file.written, column] { return rowFor(written())[column].get(); });
    }
    return row;
}

/// A file or a folder, and the folder that it is in.
struct Found {
    QString folder;
    platform::Entry entry;

    /// Of one that may not exist yet.
    static Found at(const QString& path, bool isFolder) {
        platform::Entry entry = platform::storageOf(path).describe(path).value_or(platform::Entry{.readOnly = true});
        entry.name = path.section('/', -1);
        entry.isFolder = isFolder;
        return {path.section('/', 0, -2), entry};
    }

    QString path() const { return folder + '/' + entry.name; }
};

std::vector<Found> entriesOf(const QString& folder) {
    m::checkCancelled();
    const platform::Storage& storage = platform::storageOf(folder);
    const std::optional<std::vector<platform::Entry>> entries = storage.list(folder);
    if (!entries) {
        const bool exists = storage.describe(folder).value_or(platform::Entry()).isFolder;
        throw m::Error("DataSource.NotFound",
                       (exists ? "Could not read folder '" : "Could not find folder '") + folder + "'.", folder);
    }
    std::vector<Found> found;
    for (const platform::Entry& entry : *entries) {
        // Not the drafts of loads that are under way.
        if (!entry.name.startsWith(".millrace-")) {
            found.push_back({folder == "/" ? QString() : folder, entry});
        }
    }
    return found;
}

std::vector<Found> filesBelow(const QString& folder) {
    const std::vector<Found> entries = entriesOf(folder);
    std::vector<Found> files;
    std::ranges::copy_if(entries, std::back_inserter(files), [](const Found& each) { return !each.entry.isFolder; });
    for (const Found& inner : entries) {
        if (inner.entry.isFolder && !inner.entry.isLink) {
            std::ranges::move(filesBelow(inner.path()), std::back_inserter(files));
        }
    }
    return files;
}

struct Listing {
    QString folder;
    QString shownAs;
    bool recursive = false;

    ListedFile describe(const Found& found) const {
        const platform::Entry& entry = found.entry;
        QString parent = (shownAs.isEmpty() ? found.folder : shownAs + found.folder.mid(folder.size())) + '/';
        if (!shownAs.isEmpty() && isWindowsPath(parent)) {
            parent.replace('/', '\\');
        }
        const auto content = [path = found.path(), isFolder = entry.isFolder,
                              inner = shownAs.isEmpty() ? shownAs : parent + entry.name] {
            return isFolder ? folderContents(path, inner) : m::makeFileBinary(path);
        };
        return {m::Lazy::defer(content),
                entry.name,
                parent,
                entry.isFolder ? std::nullopt : std::optional(entry.size),
                entry.modified,
                entry.created,
                entry.accessed,
                entry.readOnly,
                entry.name.startsWith('.')};
    }

    ListedFile describeComing(const QString& path) const {
        ListedFile file = describe(Found::at(path, false));
        file.written = [listing = *this, path] {
            m::observer().readsPlace(path);
            return listing.describe(Found::at(path, false));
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
            coming.emplace(path, isFile ? describeComing(path) : describe(Found::at(path, true)));
        }
        std::vector<ListedFile> all;
        if (coming.empty() || platform::storageOf(folder).describe(folder)) {
            for (const Found& found : recursive ? filesBelow(folder) : entriesOf(folder)) {
                const auto awaited = coming.extract(found.path());
                all.push_back(awaited ? awaited.mapped() : describe(found));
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
    std::vector<m::Column> columns;
    for (const Kind kind :
         {content, Kind::Text, Kind::Text, Kind::DateTime, Kind::DateTime, Kind::DateTime, Kind::Record, Kind::Text}) {
        columns.push_back({m::primitiveType({kind, kind == Kind::DateTime}),
                           kind == Kind::Binary ? m::Proven() : m::Proven::of(kind)});
    }
    plan::Rows rows{{}, true};
    std::ranges::transform(files, std::back_inserter(rows.rows),
                           [](const ListedFile& file) { return file.written ? rowOnceWritten(file) : rowFor(file); });
    const QStringList names = {"Content",       "Name",         "Extension",  "Date accessed",
                               "Date modified", "Date created", "Attributes", "Folder Path"};
    return plan::makeTable(m::Schema(names, columns),
                           {std::move(rows), {}, "It lists the files of a folder.", 0, origin});
}

Value folderFiles(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(StampKind::Tree, folder);
    return fileListing(Listing{folder, shownAs, true}.files(), origin);
}

Value folderContents(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(StampKind::Folder, folder);
    return fileListing(Listing{folder, shownAs}.files(), origin, Kind::Any);
}

} // namespace millrace
