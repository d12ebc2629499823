#include "runtime/delta/reader.h"

#include "runtime/delta/log.h"
#include "runtime/delta/scan.h"
#include "runtime/delta/types.h"
#include "runtime/m/library/library.h"
#include "runtime/m/observer.h"
#include "runtime/plan/operations.h"
#include "runtime/plan/rows.h"
#include "runtime/plan/spine.h"
#include "runtime/sources/parquet.h"
#include "runtime/sources/stamps.h"

namespace millrace::delta {
namespace {

using m::Value;

/// Then the data files are the table as they stand, which lets Fast Copy and partitions work on them directly.
bool isPlain(const Snapshot& table) {
    return table.partitionColumns().isEmpty() && table.columnMapping() == "none" &&
           std::ranges::all_of(table.fields, [](const Field& field) { return mappingOf(field.type).has_value(); }) &&
           std::ranges::all_of(table.files, [](const QJsonObject& file) { return deletionVectorId(file).isEmpty(); });
}

plan::TableRef readAny(const Snapshot& table) {
    const auto scan = std::make_shared<const Scan>(table, table.order, m::host().engine);
    QStringList names;
    QStringList items;
    std::vector<plan::Column> columns;
    const std::vector<Reading> readings = typedReadingsOf(table);
    for (const Reading& reading : readings) {
        const int position = int(columns.size());
        names << table.fields[position].name;
        items << reading.sqlFor(position) + " AS p" + QString::number(position);
        columns.push_back(reading.column());
    }
    const auto select = [scan, items](engine::Statement& statement) {
        return "SELECT " + items.join(", ") + ", ordinal FROM (" + scan->select(statement) + ")";
    };
    const plan::TableRef rows =
        plan::makeTable(plan::Schema(names, columns), {plan::EngineScan{select}, {}, {}, scan->bytes()});
    return finished(*rows, readings);
}

} // namespace

plan::TableRef readListed(const Value& directory) {
    if (directory.is(m::Kind::Text)) {
        return readTable(QDir::cleanPath(QDir(m::host().folder).absoluteFilePath(directory.text())));
    }
    const QString log = "/_delta_log/";
    QString folder;
    for (const plan::Row& row : plan::readRows(*plan::selectColumns(directory.table(), {"Folder Path", "Name"}))) {
        const QString path = row[0].get().text() + row[1].get().text() + '/';
        if (path.contains(log) && (folder.isNull() || path.indexOf(log) < folder.size())) {
            folder = path.left(path.indexOf(log));
        }
    }
    if (folder.isNull() || folder.contains("://")) {
        throw m::dataFormatError(folder.isNull() ? "The folder is no Delta table: it has no _delta_log."
                                                 : "DeltaLake.Table reads folders of this machine, not of a server.");
    }
    return readTable(folder);
}

plan::TableRef readTable(const QString& folder) {
    m::observer().readsPlace(folder);
    const m::Stamps origin = stampOf(Readable::Table, folder);
    const Snapshot snapshot = Snapshot::read(folder, m::host().engine);
    if (!snapshot.exists()) {
        throw Failure("There is no Delta table in '" + folder + "'.");
    }
    const plan::TableRef rows =
        isPlain(snapshot) ? readFiles(snapshot, snapshot.dataFiles(), snapshot.filesAreAlike()) : readAny(snapshot);
    return plan::withOrigin(*rows, origin);
}

plan::TableRef readFiles(const Snapshot& table, const QStringList& files, bool alike) {
    const plan::TableRef stored = files.isEmpty() ? plan::makeTable(plan::Schema(), std::vector<plan::Row>())
                                                  : readDataFiles(files, alike, table.fields);
    std::vector<plan::Output> outputs;
    for (const Field& field : table.fields) {
        plan::Output& output = outputs.emplace_back(plan::nullOutput(field.name));
        if (const auto mapping = mappingOf(field)) {
            output.type = m::nullableType(m::Library::standard()[mapping->mType]);
        }
        // Delta's names ignore case, and other writers' files may spell one differently.
        const QStringList& names = stored->names()->list();
        const auto isIt = [&](const QString& name) { return name.compare(field.name, Qt::CaseInsensitive) == 0; };
        if (const auto found = std::ranges::find_if(names, isIt); found != names.end()) {
            output.value = plan::cell(int(found - names.begin()));
        }
    }
    return plan::project(*stored, outputs);
}

} // namespace millrace::delta
