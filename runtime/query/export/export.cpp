#include "runtime/query/export/export.h"

#include "runtime/query/duckdb/parquet_scan.h"
#include "runtime/query/duckdb/query.h"
#include "runtime/query/export/checked_text.h"
#include "runtime/query/tables/fallback.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/row_errors.h"
#include "runtime/values/whole_text.h"

#include <QFile>
#include <QJsonDocument>

namespace millrace::plan {
namespace {

const QString badRow = "Millrace met a row that it cannot store";
const QString nestedRow = "Millrace met a nested value";

/// In the select list rather than a filter, which the engine might run on rows that a later step drops.
QString unless(const QString& condition, const QString& message, const QString& value) {
    return "CASE WHEN " + condition + " THEN error('" + message + "') ELSE " + value + " END";
}

QString textAt(const engine::Vector& vector, size_t row) {
    return QString::fromUtf8(QByteArrayView(vector.bytes(row)));
}

template <typename Read>
auto readMap(const engine::Vector& maps, size_t row, Read read) {
    const auto [first, count] = maps.get<engine::Vector::Range>(row);
    const engine::Vector entries = maps.items();
    QHash<QString, decltype(read(entries, 0))> map;
    for (size_t i = first; i < first + count; ++i) {
        map.insert(textAt(entries.child(0), i), read(entries.child(1), i));
    }
    return map;
}

/// The engine quotes the names of columns there.
QHash<QString, QHash<QString, QString>> byBareNames(const QHash<QString, QHash<QString, QString>>& statistics) {
    QHash<QString, QHash<QString, QString>> bare;
    for (const auto [quoted, known] : statistics.asKeyValueRange()) {
        bare.insert(quoted.mid(1, quoted.size() - 2).replace("\"\"", "\""), known);
    }
    return bare;
}

std::vector<ExportedFile> copy(Query& query, const QString& select, const QString& path, const QString& options,
                               qint64 bulkBytes, bool ordered = false) {
    query.start("COPY (" + query.complete(select) + ") TO " + engine::quoteText(path) +
                    " (FORMAT parquet, RETURN_STATS, PRESERVE_ORDER " + (ordered ? "true" : "false") + options + ")",
                bulkBytes);
    std::vector<ExportedFile> files;
    qint64 rows = 0;
    for (engine::Batch batch = query.fetch(); batch.rows > 0; batch = query.fetch()) {
        for (size_t row = 0; row < batch.rows; ++row) {
            const auto& columns = batch.columns;
            files.push_back({textAt(columns[0], row), columns[1].get<qint64>(row), columns[2].get<qint64>(row),
                             readMap(columns[4], row,
                                     [](const engine::Vector& inner, size_t i) { return readMap(inner, i, textAt); })});
            files.back().statistics = byBareNames(files.back().statistics);
            rows += files.back().rows;
        }
    }
    query.finish(rows);
    return files;
}

/// Whether its type is of a scalar, and holds nothing that an evaluator owns.
bool isPlain(const Column& column) {
    const m::Type& type = column.type.type();
    return !column.type.isAnnotated() && type.facets.isNull() && type.kind <= m::Kind::Binary;
}

/// The engine makes a folder for each number in the column, named `column=number`.
QString splitOption(const QString& column) {
    return ", PARTITION_BY (" + engine::quoteName(column) + ")";
}

int partOf(const ExportedFile& file) {
    return QFileInfo(file.path).path().section('=', -1).toInt();
}

bool isOfFixedWidth(const StoredColumn& column) {
    return column.proven != PhysicalType::Text;
}

/// Whether the engine itself reads so much that the user will want to see it advance.
bool takesLong(const Node& node) {
    constexpr qint64 leastBytes = qint64(32) << 20;
    bool found = false;
    walk(node, [&](const Node& each) {
        const bool isLong = each.bulkBytes >= leastBytes && each.folds();
        found = found || (isLong && each.needsEngine());
        return isLong;
    });
    return found;
}

std::vector<ExportedFile> writeOnce(const m::Table& table, const std::vector<StoredColumn>& stored, const QString& path,
                                    const QString& options, bool ordered) {
    try {
        Query query;
        Relation relation = query.relation(table, allRows, ordered ? Order::Kept : Order::Ignored);
        QStringList items;
        QStringList errors = {relation.fault};
        for (int i = 0; i < std::ssize(stored); ++i) {
            const Fragment column =
                query.expression(relation, recast(cell(i, table.column(i).proven), stored[i].proven));
            items << QString(stored[i].sql).replace("%1", "(" + column.value + ")");
            errors << column.errors;
        }
        errors.removeAll(QString());
        errors.removeDuplicates();
        if (!errors.isEmpty()) {
            // The check copies its column, so it goes on one of fixed width if there is any.
            const auto fixed = std::ranges::find_if(stored, isOfFixedWidth);
            QString& carrier = items[fixed == stored.end() ? 0 : fixed - stored.begin()];
            carrier = unless(errors.join(" IS NOT NULL OR ") + " IS NOT NULL", badRow, carrier);
        }
        // Rows that come from a feed are counted there.
        if (const auto fixed = std::ranges::find_if(stored, isOfFixedWidth);
            fixed != stored.end() && takesLong(table.node())) {
            items[fixed - stored.begin()] = query.counting(items[fixed - stored.begin()]);
        }
        if (table.width() > items.size()) {
            items << relation.columns.back().value + "::INTEGER";
        }
        for (int i = 0; i < table.width(); ++i) {
            items[i] += " AS " + engine::quoteName((*table.names())[i]);
        }
        return copy(query, query.select(relation, items, ordered), path, options, table.node().bulkBytes, ordered);
    } catch (const engine::Error& error) {
        if (error.message().contains(badRow)) {
            raiseFirstCellError(table);
        }
        throw;
    }
}

std::vector<ExportedFile> write(const m::Table& table, const std::vector<StoredColumn>& stored, const QString& path,
                                const QString& options, bool ordered) {
    return writeWithFallback(table, withCheckedText,
                             [&](const m::Table& rows) { return writeOnce(rows, stored, path, options, ordered); });
}

std::optional<std::map<int, StagedTable>> stageOnce(const m::Table& table, const QString& path, bool splits,
                                                    const std::vector<int>& asBytes) {
    if (!hasPlainTypes(table)) {
        return std::nullopt;
    }
    try {
        Query query;
        Relation relation = query.relation(table);
        StagedTable blank{splits ? withoutLastColumn(table)->schema() : table.schema(), {.alike = true}};
        for (const int i : asBytes) {
            const Fragment bytes =
                query.expression(relation, recast(cell(i, table.column(i).proven), PhysicalType::Binary));
            relation.columns[i] = bytes;
            blank.schema.columns[i].proven = PhysicalType::Binary;
        }
        std::vector<ParquetScan::Column> layout;
        QStringList items;
        const auto store = [&](const QString& sql) {
            items << sql + " AS " + columnAlias(int(items.size()));
            return int(items.size()) - 1;
        };
        QString order = query.ordinal(relation);
        for (const Fragment& column : std::span(relation.columns).first(blank.schema.size())) {
            ParquetScan::Column& stored = layout.emplace_back(store(column.value));
            blank.scan.columns.push_back(stored);
            if (!column.errors.isEmpty()) {
                stored.errors = store(firstError(column.errors));
            }
            if (column.type == PhysicalType::Double) {
                // The engine's dictionary of a column takes 0 and -0 for one value.
                stored.negativeZeros = store(QString("nullif(%1 = 0 AND signbit(%1), false)").arg(column.value));
            }
            if (column.type == PhysicalType::Opaque) {
                const QString leastNested = engine::quoteBytes(QByteArray(1, char(m::Kind::Binary)));
                order = unless(column.value + " >= " + leastNested, nestedRow, order);
            }
        }
        order = takesLong(table.node()) ? query.counting(order) : order;
        blank.scan.order =
            store(relation.fault.isEmpty() ? order : unless(relation.fault + " IS NOT NULL", badRow, order));
        blank.scan.width = int(items.size());
        const QString options =
            splits ? splitOption(columnAlias(store(relation.columns.back().value + "::INTEGER"))) : QString();
        std::map<int, StagedTable> parts;
        for (const ExportedFile& file :
             copy(query, query.select(relation, items, false), path, options, table.node().bulkBytes)) {
            parts.try_emplace(splits ? partOf(file) : 0, blank).first->second.addFile(file, layout);
        }
        return parts;
    } catch (const engine::Error& error) {
        splits ? QDir(path).removeRecursively() : QFile::remove(path);
        if (error.message().contains(nestedRow)) {
            return std::nullopt;
        }
        if (error.message().contains(badRow)) {
            countRows(table); // Raises the first error in order.
        }
        throw;
    }
}

std::optional<std::map<int, StagedTable>> stage(const m::Table& table, const QString& path, bool splits,
                                                const std::vector<int>& asBytes = {}) {
    return writeWithFallback(table, withOpaqueText,
                             [&](const m::Table& rows) { return stageOnce(rows, path, splits, asBytes); });
}

} // namespace

std::vector<ExportedFile> exportTable(const m::Table& table, const std::vector<StoredColumn>& stored,
                                      const QString& folder, const QString& prefix) {
    const QString options = ", FILE_SIZE_BYTES '256MB', OVERWRITE_OR_IGNORE, FILENAME_PATTERN '" + prefix + "{i}'";
    return write(table, stored, folder, options, false);
}

std::map<int, std::vector<ExportedFile>> exportSplit(const m::Table& table, const std::vector<StoredColumn>& stored,
                                                     const QString& folder) {
    std::map<int, std::vector<ExportedFile>> parts;
    for (ExportedFile& file : write(table, stored, folder, splitOption(table.names()->list().back()), false)) {
        parts[partOf(file)].push_back(std::move(file));
    }
    return parts;
}

ExportedFile exportInOrder(const m::Table& table, const std::vector<StoredColumn>& stored, const QString& path) {
    QJsonObject types;
    for (int i = 0; i < std::ssize(stored); ++i) {
        if (!stored[i].mType.isEmpty()) {
            types.insert((*table.names())[i], stored[i].mType);
        }
    }
    const QString json = QString::fromUtf8(QJsonDocument(types).toJson(QJsonDocument::Compact));
    const QString options = ", KV_METADATA {" + engine::quoteText(mTypesKey) + ": " + engine::quoteText(json) + "}";
    return write(table, stored, path, types.isEmpty() ? QString() : options, true).at(0);
}

ScalarPtr hasError(int width) {
    std::vector<ScalarPtr> cells;
    cells.reserve(width + 1);
    for (int column = 0; column < width; ++column) {
        cells.push_back(cell(column));
    }
    cells.push_back(constant(false));
    return makeScalar(Scalar::Try{}, {makeScalar(Scalar::Sequence{}, cells), constant(true)});
}

Failure cellFailure(const m::Error& error, const QString& column, qint64 row) {
    return Failure(QString("Row %1 has an error in the column '").arg(row) + column + "'. " + error.toString(),
                   error.location());
}

void raiseFirstCellError(const m::Table& table) {
    for (const Row& row : readRows(*filter(*withRowNumber(table), hasError(table.width())), 1)) {
        for (int column = 0; column < table.width(); ++column) {
            if (const m::Error* error = row[column].error()) {
                throw cellFailure(inFileOf(*error, table, row), (*table.names())[column], row.back().get().integer());
            }
        }
    }
}

bool hasPlainTypes(const m::Table& table) {
    return std::ranges::all_of(table.schema().columns, isPlain);
}

void StagedTable::addFile(const ExportedFile& file, const std::vector<ParquetScan::Column>& layout) {
    const auto isFilled = [&](std::optional<int> column) {
        return column && file.statistics[columnAlias(*column)]["null_count"] != QString::number(file.rows);
    };
    for (size_t i = 0; i < layout.size(); ++i) {
        if (isFilled(layout[i].errors)) {
            scan.columns[i].errors = layout[i].errors;
        }
        if (isFilled(layout[i].negativeZeros)) {
            scan.columns[i].negativeZeros = layout[i].negativeZeros;
        }
    }
    scan.files << file.path;
    rows += file.rows;
    bytes += file.bytes;
}

TableRef StagedTable::open() const {
    return makeTable(schema, {scan, {}, {}, bytes, origin});
}

std::optional<StagedTable> stageTable(const m::Table& table, const QString& path, const std::vector<int>& asBytes) {
    const std::optional<std::map<int, StagedTable>> parts = stage(table, path, false, asBytes);
    return parts ? std::optional(parts->at(0)) : std::nullopt;
}

std::optional<std::map<int, StagedTable>> stageSplit(const m::Table& table, const QString& folder) {
    return stage(table, folder, true);
}

} // namespace millrace::plan
