#include "runtime/connectors/delta/reader.h"

#include "runtime/connectors/delta/cache_segment.h"
#include "runtime/connectors/delta/log.h"
#include "runtime/connectors/delta/scan.h"
#include "runtime/connectors/delta/stamps.h"
#include "runtime/connectors/delta/types.h"
#include "runtime/connectors/delta/versions.h"
#include "runtime/connectors/parquet/reader.h"
#include "runtime/query/tables/engine_columns.h"
#include "runtime/query/tables/lineage.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/named_types.h"

namespace millrace::delta {
namespace {

/// Then the data files are the table as they stand, which lets Fast Copy and partitions work on them directly.
bool isPlain(const Snapshot& table) {
    return table.partitionColumns().isEmpty() && table.columnMapping() == "none" &&
           std::ranges::all_of(table.fields, [](const Field& field) { return mappingOf(field.type).has_value(); }) &&
           std::ranges::all_of(table.files, [](const QJsonObject& file) { return deletionVectorId(file).isEmpty(); });
}

m::TableRef readAny(const Snapshot& table, const std::shared_ptr<const accelerate::CachedScan>& scan) {
    QStringList names;
    QStringList items;
    std::vector<m::Column> columns;
    const std::vector<ColumnDecoding> decodings = typedDecodingsOf(table);
    for (const ColumnDecoding& decoding : decodings) {
        const int position = int(columns.size());
        names << table.fields[position].name;
        items << decoding.sqlFor(position) + " AS p" + QString::number(position);
        columns.push_back(decoding.column());
    }
    const auto select = [scan, items](engine::Statement& statement) {
        return "SELECT " + items.join(", ") + ", ordinal FROM (" + scan->select(statement) + ")";
    };
    const auto dataFiles = [table] { return std::make_shared<const plan::DataFiles>(dataFilesOf(table)); };
    const m::TableRef rows = plan::makeTable(
        m::Schema(names, columns), {plan::EngineScan{.select = select, .dataFiles = dataFiles}, {}, {}, scan->bytes()});
    return finished(*rows, decodings);
}

} // namespace

m::TableRef readTable(const QString& folder, const std::shared_ptr<Engine>& engine, std::optional<qint64> version,
                      const QString& cache) {
    m::observer().readsPlace(folder);
    const m::Stamps origin = stampOfTable(folder);
    const Snapshot snapshot = Snapshot::read(folder, engine, version);
    if (!snapshot.exists()) {
        throw Failure("There is no Delta table in '" + folder + "'.");
    }
    if (version) {
        checkFilesAreKept(snapshot);
    }
    const auto scan = isPlain(snapshot) && cache.isEmpty()
                          ? nullptr
                          : std::make_shared<const accelerate::CachedScan>(snapshot, cache, engine);
    const m::TableRef rows = isPlain(snapshot) && !(scan && scan->usesCache())
                                 ? readFiles(snapshot, snapshot.dataFiles(), snapshot.filesAreAlike(), engine)
                                 : readAny(snapshot, scan);
    return plan::withOrigin(*rows, origin);
}

m::TableRef readFiles(const Snapshot& table, const QStringList& files, bool alike,
                      const std::shared_ptr<Engine>& engine) {
    QHash<QString, QString> mTypes;
    for (const Field& field : table.fields) {
        mTypes.insert(field.name.toCaseFolded(), field.mType);
    }
    const m::TableRef stored = files.isEmpty() ? plan::makeTable(m::Schema(), std::vector<m::Row>())
                                               : readDataFiles(files, alike, mTypes, engine);
    std::vector<plan::Output> outputs;
    for (const Field& field : table.fields) {
        plan::Output& output = outputs.emplace_back(plan::nullOutput(field.name));
        if (const auto mapping = mappingOf(field)) {
            output.type = m::nullableType(m::namedType(mapping->mType));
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
