#include "runtime/connectors/files/places.h"

#include "runtime/connectors/files/folders.h"
#include "runtime/platform/storage.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/binary.h"

namespace millrace {
namespace {

const QString pathMark = "Millrace.Path";

} // namespace

QString childPath(const QString& parent, const QString& name) {
    constexpr int longestName = 240; // With room for a suffix.
    if (name.isEmpty() || name.startsWith('.') || name.contains('/') || name.contains('\\') ||
        name.contains(QChar(0)) || name == "_delta_log" || name.toUtf8().size() > longestName) {
        throw m::expressionError("'" + name +
                                 "' cannot name a table, a schema or a file. Use a name of 1 to 240 bytes that has no "
                                 "slash and does not start with a dot.");
    }
    return parent + "/" + name;
}

m::Value placeAt(const QString& path) {
    const m::Schema schema({"Name", "Content"});
    const auto open = [path, schema](m::Demand demand) {
        return folderContents(path).table().selectColumns(schema.names->list())->open(demand);
    };
    const auto select = [path](const m::Record& key) -> std::optional<m::Value> {
        const QString name = key.field("Name").get().text();
        const QString child = childPath(path, name);
        const std::optional<platform::Entry> there = platform::storageOf(child).describe(child);
        return m::makeRecord(
            {{"Name", name}, {"Content", there && !there->isFolder ? m::makeFileBinary(child) : placeAt(child)}});
    };
    const m::Value table = plan::makeTable(schema, {plan::Generated{open, select}, {}, "It lists a folder."});
    return table.withMetadata(m::makeRecord({{pathMark, path}}));
}

QString pathOfPlace(const m::Value& place) {
    const m::Value mark = place.metadata().record().valueOr(pathMark);
    QString path = place.is(m::Kind::Binary) ? place.binary().path() : mark.isNull() ? QString() : mark.text();
    if (path.isEmpty()) {
        throw m::expressionError("A file destination must navigate to a file of a lakehouse or of a folder.");
    }
    return path;
}

} // namespace millrace
