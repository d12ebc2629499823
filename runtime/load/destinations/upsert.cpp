#include "runtime/load/destinations/upsert.h"

#include "runtime/connectors/delta/reader.h"
#include "runtime/load/destinations/table_files.h"
#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/engine/remote_files.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/tables/operations.h"

#include <QUuid>

namespace millrace {
namespace {

/// `form` for each key, which stands in it as %1.
QString listed(const QStringList& keys, const QString& form, const QString& separator = ", ") {
    QStringList items;
    for (const QString& key : keys) {
        items << form.arg(engine::quoteName(key));
    }
    return items.join(separator);
}

} // namespace

void checkKeys(const m::Table& table, const QStringList& keys) {
    QStringList absent = keys;
    absent.removeIf([&](const QString& key) { return table.names()->find(key) >= 0; });
    if (!absent.isEmpty()) {
        throw Failure("The upsert goes by '" + absent.join("', '") + "', which the query does not load.");
    }
}

void refuseRepeatedKeys(const QStringList& newFiles, const QStringList& keys, const std::shared_ptr<Engine>& engine) {
    if (newFiles.isEmpty()) {
        return;
    }
    const QString grouped = listed(keys, "n.%1");
    for (const QStringList& row :
         engine::Statement(engine).readTexts("SELECT count(*)::VARCHAR, " + listed(keys, "n.%1::VARCHAR") + " FROM " +
                                             plan::readParquet(newFiles, true) + " n GROUP BY " + grouped +
                                             " HAVING count(*) > 1 ORDER BY " + grouped + " LIMIT 1")) {
        QStringList shown;
        for (qsizetype i = 0; i < keys.size(); ++i) {
            shown << keys[i] + " = " + (row[i + 1].isNull() ? "null" : row[i + 1]);
        }
        throw Failure("An upsert needs one row for each key, and the query has " + row[0] + " rows with " +
                      shown.join(" and ") + ". Remove the duplicates, or add a column to the key.");
    }
}

QStringList filesWithKeys(const delta::Snapshot& table, const QStringList& newFiles, const QStringList& keys,
                          const std::shared_ptr<Engine>& engine) {
    if (newFiles.isEmpty() || table.files.isEmpty()) {
        return {};
    }
    const QString origin = "file_" + QUuid::createUuid().toString(QUuid::Id128);
    QSet<QString> touched;
    for (const QStringList& row : engine::Statement(engine).readTexts(
             "SELECT DISTINCT " + origin + " FROM read_parquet(" + engine::quoteFiles(table.dataFiles()) +
             ", hive_partitioning = false, union_by_name = true, filename = '" + origin + "') o SEMI JOIN " +
             plan::readParquet(newFiles, true) + " n ON " + listed(keys, "o.%1 IS NOT DISTINCT FROM n.%1", " AND "))) {
        touched << QDir::cleanPath(row[0]);
    }
    QStringList paths = table.order;
    paths.removeIf([&](const QString& path) {
        return !touched.contains(QDir::cleanPath(engine::enginePath(table.locate(path))));
    });
    return paths;
}

Fitted rowsWithoutKeys(const delta::Snapshot& table, const QStringList& paths, const QStringList& newFiles,
                       const QStringList& keys, const std::shared_ptr<Engine>& engine) {
    const m::TableRef old = rowsAsStored(table, paths, engine);
    std::vector<int> positions;
    std::ranges::transform(keys, std::back_inserter(positions), [&](const QString& key) { return old->position(key); });
    const m::TableRef rest = plan::join(*old, positions, *delta::readFiles(asStored(table), newFiles, true, engine),
                                        positions, plan::JoinKind::LeftAnti);
    return fitAsStored(*plan::project(*rest, plan::outputsOf(*old)), table);
}

} // namespace millrace
