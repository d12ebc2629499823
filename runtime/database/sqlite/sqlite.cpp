#include "runtime/connections/access.h"
#include "runtime/database/load_log.h"
#include "runtime/database/sqlite/connection.h"
#include "runtime/database/streamed_table.h"
#include "runtime/engine/statement.h"
#include "runtime/m/host.h"
#include "runtime/workspace/workspace.h"

#include <QRegularExpression>

namespace millrace::database {
namespace {

using sqlite::Statement;

using Form = Type::Form;

// In the order of the forms.
const QStringList typeNames{"",     "TEXT",           "BOOLEAN",        "INTEGER",  "REAL",
                            "REAL", "DECIMAL(38,%1)", "NUMERIC",        "TEXT",     "DATE",
                            "TIME", "DATETIME",       "DATETIMEOFFSET", "DURATION", "BLOB"};

QString nameOf(Type type) {
    return QString(typeNames[int(type.form)]).replace("%1", QString::number(type.scale));
}

// SQLite itself refuses to drop a column that a view, a trigger or an index's formula names. A column's own constraints
// would go with it, and only the table's text tells of those.
constexpr const char* columnsSql = R"(
SELECT c.name, c.type, c.dflt_value IS NOT NULL OR c.hidden > 0 OR
    (c.pk AND upper(c.type) = 'INTEGER' AND NOT EXISTS (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')),
    coalesce(iif(c.pk, 'the primary key', NULL), iif(c.dflt_value IS NOT NULL, 'its default', NULL),
        (SELECT 'the index ' || i.name FROM pragma_index_list(?1) i, pragma_index_info(i.name) k WHERE k.name = c.name),
        (SELECT 'a foreign key' FROM pragma_foreign_key_list(?1) k WHERE k."from" = c.name)),
    c."notnull", (SELECT sql FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE)
FROM pragma_table_xinfo(?1) c WHERE c.hidden <> 1 ORDER BY c.cid)";

std::optional<std::vector<TableColumn>> columnsIn(const DataSource& source, const std::shared_ptr<sqlite3>& connection,
                                                  const TableName& table) {
    static const QRegularExpression quoted(R"("[^"]*"|'[^']*')");
    static const QRegularExpression constrained(R"(\b(CHECK|COLLATE)\b)", QRegularExpression::CaseInsensitiveOption);
    Statement listed(source, connection, columnsSql);
    listed.bind({table.name});
    std::vector<TableColumn> columns;
    while (listed.step()) {
        const QString declared = listed.text(1).toUpper();
        const Type type = sqlite::typeOf(declared);
        const bool isUsual = declared == "NUMERIC" || (!declared.isEmpty() && declared == nameOf(type));
        const bool isConstrained = listed.text(5).remove(quoted).contains(constrained);
        TableColumn column{{listed.text(0), type},
                           declared,
                           isUsual && listed.text(4) == "0" && !isConstrained,
                           listed.text(2) == "1",
                           listed.text(3)};
        column.decimals = type.form == Form::Decimal ? std::optional(type.scale) : std::nullopt;
        column.storesDoubles = true;
        column.convertsText = type.form == Form::Any && !declared.isEmpty();
        columns.push_back(std::move(column));
    }
    return columns.empty() ? std::nullopt : std::optional(columns);
}

class SqliteTransaction final : public Transaction {
public:
    SqliteTransaction(DataSource source, const QString& path)
        : source_(std::move(source)), place_(connections::access().takeBriefly(source_)),
          connection_(sqlite::connect(source_, path, true)) {
        execute("BEGIN IMMEDIATE");
    }

    std::optional<std::vector<TableColumn>> columnsOf(const TableName& table) override {
        return columnsIn(source_, connection_, table);
    }

    // It has the whole file to itself.
    bool mayWrite(const TableName& /*table*/) override { return true; }
    void lock(const QString& /*name*/) override {}

    QStringList execute(const QString& sql) override {
        Statement statement(source_, connection_, sql);
        QStringList row;
        for (const size_t width = statement.step() ? statement.fields().size() : 0; std::cmp_less(row.size(), width);) {
            row << statement.text(int(row.size()));
        }
        return row;
    }

    void insert(const QString& table, const std::vector<Field>& fields,
                const std::function<bool(std::vector<m::Value>&)>& next) override {
        const QStringList markers(std::ssize(fields), "?");
        Statement statement(source_, connection_,
                            "INSERT INTO " + table + " (" + columnList(fields) + ") VALUES (" + markers.join(", ") +
                                ')');
        for (std::vector<m::Value> row; next(row);) {
            statement.bind(row);
            statement.step();
        }
    }

    // SQLite changes no column, so another takes its name.
    void changeType(const TableName& table, const Field& field) override {
        const QString altering = "ALTER TABLE " + table.quoted();
        execute(altering + " ADD COLUMN millrace_column " + nameOf(field.type));
        execute(altering + " DROP COLUMN " + engine::quoteName(field.name));
        execute(altering + " RENAME COLUMN millrace_column TO " + engine::quoteName(field.name));
    }

    bool namesOneColumn(const QString& left, const QString& right) const override {
        return left.toUtf8().toLower() == right.toUtf8().toLower();
    }

    QString typeName(Type type) const override { return nameOf(type); }
    QString emptying(const QString& table) const override { return "DELETE FROM " + table; }
    QString same(const QString& left, const QString& right) const override { return left + " IS " + right; }

private:
    DataSource source_;
    connections::Access::Place place_;
    std::shared_ptr<sqlite3> connection_;
};

class Sqlite final : public Database {
public:
    explicit Sqlite(QString path) : Database(DataSource::sqlite(path)), path_(std::move(path)) {}

    std::vector<TableName> tables() const override {
        const auto place = connections::access().takeBriefly(source);
        Statement listed(source, connect(),
                         "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') "
                         "AND substr(name, 1, 7) <> 'sqlite_' AND name <> ? ORDER BY name");
        listed.bind({LoadLog::tableName});
        std::vector<TableName> names;
        while (listed.step()) {
            names.push_back({.name = listed.text(0), .isView = listed.text(1) == "view"});
        }
        return names;
    }

    plan::TableRef table(const TableName& name) const override { return query({"SELECT * FROM " + name.quoted()}); }

    plan::TableRef query(const NativeQuery& native) const override {
        const auto place = connections::access().takeBriefly(source);
        const std::vector<Field> fields = Statement(source, connect(), native.sql).fields();
        const auto open = [this, alive = shared_from_this(), native, fields]() -> RawCursor {
            Statement rows(source, connect(), native.sql);
            checkUnchanged(source, fields, rows.fields());
            rows.bind(native.parameters);
            return [rows, width = int(fields.size())](RawRow& row) mutable {
                const bool more = rows.step();
                for (int i = 0; more && i < width; ++i) {
                    row.add(rows.cell(i));
                }
                return more;
            };
        };
        return streamedTable(source, native, fields, open, sqlite::valueOf);
    }

    bool isWritable() const override { return true; }

    std::optional<std::vector<TableColumn>> columnsOf(const TableName& table) const override {
        const auto place = connections::access().takeBriefly(source);
        return QFileInfo::exists(path_) ? columnsIn(source, connect(), table) : std::nullopt;
    }

    std::unique_ptr<Transaction> begin(const TableName& /*table*/) const override {
        createFolder(QFileInfo(path_).path());
        return std::make_unique<SqliteTransaction>(source, path_);
    }

private:
    std::shared_ptr<sqlite3> connect() const { return sqlite::connect(source, path_, false); }

    QString path_;
};

} // namespace

DatabasePtr sqliteDatabase(const QString& path) {
    return std::make_shared<Sqlite>(path);
}

} // namespace millrace::database
