#include "runtime/sources/folders.h"

#include "runtime/m/host.h"
#include "runtime/m/values/binary.h"
#include "runtime/plan/nodes.h"
#include "runtime/plan/rows.h"
#include "runtime/sources/stamps.h"

#include <QDir>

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

std::vector<ListedFile> listed(const QFileInfoList& entries, const QString& folder, const QString& shownAs) {
    std::vector<ListedFile> files;
    for (const QFileInfo& entry : entries) {
        const QString parent = (shownAs.isEmpty() ? entry.path() : shownAs + entry.path().mid(folder.size())) + '/';
        const auto content = [entry, inner = shownAs.isEmpty() ? shownAs : parent + entry.fileName()] {
            return entry.isDir() ? folderContents(entry.filePath(), inner) : m::makeFileBinary(entry.filePath());
        };
        files.push_back({m::Lazy::defer(content), entry.fileName(), parent,
                         entry.isDir() ? std::nullopt : std::optional(entry.size()), entry.lastModified(),
                         entry.birthTime(), entry.lastRead(), !entry.isWritable(), entry.isHidden()});
    }
    return files;
}

QFileInfoList entriesOf(const QString& folder, QDir::Filters filters) {
    m::checkCancelled();
    const QFileInfo place(folder);
    if (!place.isDir() || !place.isReadable()) {
        throw m::Error("DataSource.NotFound",
                       (place.isDir() ? "Could not read folder '" : "Could not find folder '") + folder + "'.", folder);
    }
    return QDir(folder).entryInfoList(filters | QDir::Hidden | QDir::NoDotAndDotDot, QDir::Name);
}

QFileInfoList filesBelow(const QString& folder) {
    QFileInfoList files = entriesOf(folder, QDir::Files);
    for (const QFileInfo& inner : entriesOf(folder, QDir::Dirs | QDir::NoSymLinks)) {
        files << filesBelow(inner.filePath());
    }
    return files;
}

} // namespace

Value fileListing(const std::vector<ListedFile>& files, const m::Stamps& origin, Kind content) {
    std::vector<plan::Column> columns;
    for (const Kind kind :
         {content, Kind::Text, Kind::Text, Kind::DateTime, Kind::DateTime, Kind::DateTime, Kind::Record, Kind::Text}) {
        columns.push_back({m::primitiveType({kind, kind == Kind::DateTime}),
                           kind == Kind::Binary ? plan::Proven() : plan::Proven::of(kind)});
    }
    plan::Rows rows{{}, true};
    std::ranges::transform(files, std::back_inserter(rows.rows), rowFor);
    const QStringList names = {"Content",       "Name",         "Extension",  "Date accessed",
                               "Date modified", "Date created", "Attributes", "Folder Path"};
    return plan::makeTable(plan::Schema(names, columns),
                           {std::move(rows), {}, "It lists the files of a folder.", 0, origin});
}

Value folderFiles(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(Readable::Tree, folder);
    return fileListing(listed(filesBelow(folder), folder, shownAs), origin);
}

Value folderContents(const QString& folder, const QString& shownAs) {
    const m::Stamps origin = stampOf(Readable::Folder, folder);
    return fileListing(listed(entriesOf(folder, QDir::AllEntries), folder, shownAs), origin, Kind::Any);
}

} // namespace millrace
