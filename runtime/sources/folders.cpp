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

plan::Row rowFor(const QFileInfo& entry) {
    const auto content = [entry] {
        return entry.isDir() ? folderContents(entry.filePath()) : m::makeFileBinary(entry.filePath());
    };
    const Value attributes = m::makeRecord({{"Kind", entry.isDir() ? "Folder" : "File"},
                                            {"Size", entry.isDir() ? Value() : Value(entry.size())},
                                            {"ReadOnly", !entry.isWritable()},
                                            {"Hidden", entry.isHidden()},
                                            {"Directory", entry.isDir()}});
    return {m::Lazy::defer(content),
            entry.fileName(),
            entry.isDir() || entry.suffix().isEmpty() ? "" : "." + entry.suffix(),
            localTime(entry.lastRead()),
            localTime(entry.lastModified()),
            localTime(entry.birthTime()),
            attributes,
            entry.path() + "/"};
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

Value listing(const QFileInfoList& entries, Kind content, const m::Stamps& origin) {
    std::vector<plan::Column> columns;
    for (const Kind kind :
         {content, Kind::Text, Kind::Text, Kind::DateTime, Kind::DateTime, Kind::DateTime, Kind::Record, Kind::Text}) {
        columns.push_back({m::primitiveType({kind, kind == Kind::DateTime}),
                           kind == Kind::Binary ? plan::Proven() : plan::Proven::of(kind)});
    }
    plan::Rows rows{{}, true};
    std::ranges::transform(entries, std::back_inserter(rows.rows), rowFor);
    const QStringList names = {"Content",       "Name",         "Extension",  "Date accessed",
                               "Date modified", "Date created", "Attributes", "Folder Path"};
    return plan::makeTable(plan::Schema(names, columns),
                           {std::move(rows), {}, "It lists the files of a folder.", 0, origin});
}

QFileInfoList filesBelow(const QString& folder) {
    QFileInfoList files = entriesOf(folder, QDir::Files);
    for (const QFileInfo& inner : entriesOf(folder, QDir::Dirs | QDir::NoSymLinks)) {
        files << filesBelow(inner.filePath());
    }
    return files;
}

} // namespace

Value folderFiles(const QString& folder) {
    const m::Stamps origin = stampOf(Readable::Tree, folder);
    return listing(filesBelow(folder), Kind::Binary, origin);
}

Value folderContents(const QString& folder) {
    const m::Stamps origin = stampOf(Readable::Folder, folder);
    return listing(entriesOf(folder, QDir::AllEntries), Kind::Any, origin);
}

} // namespace millrace
