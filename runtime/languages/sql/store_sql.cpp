#include "runtime/languages/sql/store_sql.h"

#include "runtime/connectors/delta/cache_segment.h"
#include "runtime/connectors/stores/shortcuts.h"
#include "runtime/languages/sql/named_tables.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/duckdb/engine_types.h"
#include "runtime/query/engine/remote_files.h"
#include "runtime/query/engine/statement.h"
#include "runtime/query/tables/rows.h"

namespace millrace {
namespace {

using engine::quoteName;

/// An engine with a view of each table that a statement may see.
class StoreEngine {
public:
    /// A table that cannot be read is an error only if `sql` names it.
    StoreEngine(const QString& store, const QString& sql) {
        const std::vector<StoredTable> stored = listReadable(store);
        const NamedTables named = tablesNamedIn(sql, stored, engine);
        QStringList files;
        for (const StoredTable& table : named.tables) {
            files << addView(table, Shortcuts(store).cacheOf(table.name));
        }
        for (const StoredTable& table : stored) {
            try {
                if (named.seesAll && std::ranges::count(named.tables, table.fullName(), &StoredTable::fullName) == 0) {
                    files << addView(table, {});
                }
            } catch (const Failure&) {
                continue;
            }
        }
        QStringList paths;
        std::ranges::transform(files, std::back_inserter(paths),
                               [](const QString& file) { return engine::quoteText(engine::enginePath(file)); });
        // A reader is given a name as a pattern, and then opens what matched it.
        change("SET allowed_paths = [" + paths.join(", ") + "] || " + engine::quoteFiles(files) + "::VARCHAR[]");
        change("SET enable_external_access = false");
        change("SET lock_configuration = true");
    }

    std::vector<QStringList> run(const QString& sql) const { return engine::Statement(engine).readTexts(sql); }

    std::shared_ptr<Engine> engine = std::make_shared<Engine>();

    /// Never started. It keeps what the views call to skip deleted rows.
    std::shared_ptr<engine::Statement> kernels = std::make_shared<engine::Statement>(engine);

private:
    QStringList addView(const StoredTable& table, const QString& cache) {
        const delta::Snapshot snapshot = delta::Snapshot::read(table.folder, engine);
        const QString schema = quoteName(table.schema.isEmpty() ? "main" : table.schema);
        const QString name = schema + "." + quoteName(table.name);
        change("CREATE SCHEMA IF NOT EXISTS " + schema);
        QStringList columns;
        for (const delta::Field& field : snapshot.fields) {
            const QString form = field.type == "timestamp"   ? "p%1::TIMESTAMP"
                                 : field.mType == "time"     ? "p%1::TIME"
                                 : field.mType == "duration" ? "to_microseconds(p%1 // 10)"
                                                             : "p%1";
            columns << form.arg(columns.size()) + " AS " + quoteName(field.name);
        }
        const QString rows = scans_.emplace_back(snapshot, cache, engine).select(*kernels);
        change("CREATE VIEW " + name + " AS SELECT " + columns.join(", ") + " FROM (" + rows + ")");
        if (table.schema == "dbo") {
            change("CREATE VIEW IF NOT EXISTS main." + quoteName(table.name) + " AS FROM " + name);
        }
        return snapshot.dataFiles();
    }

    void change(const QString& sql) const { engine::Statement(engine).start(sql); }

    std::vector<accelerate::CachedScan> scans_; ///< They keep their segments open.
};

class ResultRows {
public:
    ResultRows(std::shared_ptr<Engine> engine, const QString& sql, std::vector<m::Column> columns)
        : statement_(std::move(engine)), columns_(std::move(columns)) {
        statement_.start(sql);
    }

    bool next(m::Row& row) {
        if (position_ == batch_.rows) {
            batch_ = statement_.fetch();
            position_ = 0;
        }
        row.clear();
        for (size_t i = 0; i < batch_.columns.size(); ++i) {
            row.emplace_back(readValue(batch_.columns[i], position_, columns_[i].proven, unused_));
        }
        return position_++ < batch_.rows;
    }

private:
    engine::Statement statement_;
    std::vector<m::Column> columns_;
    plan::StatementContext unused_;
    engine::Batch batch_;
    size_t position_ = 0;
};

} // namespace

m::TableRef queryStore(const QString& storeFolder, const QString& sql) {
    const QFileInfo store(QDir::cleanPath(QDir(storeFolder).absolutePath()));
    if (!store.isDir() || !QStringList({"Lakehouse", "Warehouse", "KQLDatabase"}).contains(store.suffix())) {
        throw Failure("This is not the folder of a lakehouse, a warehouse or a KQL database.", {.file = storeFolder});
    }
    const StoreEngine tables(store.filePath(), sql);
    // This function takes nothing but a single SELECT.
    const QString result = "query(" + engine::quoteText(sql) + ")";
    std::vector<QStringList> described;
    try {
        described = tables.run("SELECT column_name, column_type FROM (DESCRIBE FROM " + result + ")");
    } catch (const engine::Error& error) {
        throw error.message().contains("Expected a single SELECT")
            ? Failure("SQL here is read-only, and takes one SELECT statement.")
            : Failure(error.message());
    }
    QStringList names;
    QStringList aliases;
    QStringList items;
    std::vector<m::Column> columns;
    for (const QStringList& column : described) {
        ColumnDecoding decoding = decodingOf(column[1]);
        decoding.type = decoding.isNested() ? "Text" : decoding.type;
        aliases << "p" + QString::number(names.size());
        items << decoding.sqlFor(int(names.size()));
        names << column[0];
        columns.push_back(decoding.column());
    }
    const QString select = "SELECT " + items.join(", ") + " FROM " + result + " r(" + aliases.join(", ") + ")";
    const auto open = [tables, select, columns](m::Demand) -> m::RowCursor {
        return [rows = std::make_shared<ResultRows>(tables.engine, select, columns)](m::Row& row) {
            return rows->next(row);
        };
    };
    return plan::makeTable(m::Schema(names, columns), "SQL", {}, open);
}

} // namespace millrace
