#include "runtime/database/sqlite/connection.h"
#include "runtime/engine/statement.h"
#include "runtime/m/host.h"
#include "runtime/workspace/workspace.h"

namespace millrace::database {
namespace {

using sqlite::Statement;

std::optional<std::vector<Field>> fieldsIn(const DataSource& source, const std::shared_ptr<sqlite3>& connection,
                                           const TableName& table) {
    Statement listed(source, connection, "SELECT 1 FROM pragma_table_info(?)");
    listed.bind({table.name});
    return listed.step() ? std::optional(Statement(source, connection, "SELECT * FROM " + table.quoted()).fields())
                         : std::nullopt;
}

class SqliteTransaction final : public Transaction {
public:
    SqliteTransaction(DataSource source, const QString& path)
        : source_(std::move(source)), connection_(sqlite::connect(source_, path, true)) {
        execute("BEGIN IMMEDIATE");
    }

    std::optional<std::vector<Field>> fieldsOf(const TableName& table) override {
        return fieldsIn(source_, connection_, table);
    }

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

    QString typeName(Type type) const override {
        // In the order of the forms.
        static const QStringList names{"",     "TEXT",           "BOOLEAN",        "INTEGER",  "REAL",
                                       "REAL", "DECIMAL(38,%1)", "NUMERIC",        "TEXT",     "DATE",
                                       "TIME", "DATETIME",       "DATETIMEOFFSET", "DURATION", "BLOB"};
        return QString(names[int(type.form)]).replace("%1", QString::number(type.scale));
    }

    QString emptying(const QString& table) const override { return "DELETE FROM " + table; }
    QString same(const QString& left, const QString& right) const override { return left + " IS " + right; }

private:
    DataSource source_;
    std::shared_ptr<sqlite3> connection_;
};

class Sqlite final : public Database {
public:
    explicit Sqlite(QString path) : Database(DataSource::sqlite(path)), path_(std::move(path)) {}

    std::vector<TableName> tables() const override {
        Statement listed(source, connect(),
                         "SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') "
                         "AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name");
        std::vector<TableName> names;
        while (listed.step()) {
            names.push_back({.name = listed.text(0), .isView = listed.text(1) == "view"});
        }
        return names;
    }

    plan::TableRef table(const TableName& name) const override { return query({"SELECT * FROM " + name.quoted()}); }

    plan::TableRef query(const NativeQuery& native) const override {
        const std::vector<Field> fields = Statement(source, connect(), native.sql).fields();
        return streamedTable(source, fields, [this, alive = shared_from_this(), native, fields]() -> plan::RowCursor {
            Statement rows(source, connect(), native.sql);
            checkUnchanged(source, fields, rows.fields());
            rows.bind(native.parameters);
            return [rows, fields](plan::Row& row) mutable {
                row.clear();
                if (!rows.step()) {
                    return false;
                }
                for (int i = 0; i < std::ssize(fields); ++i) {
                    row.push_back(cellOf([&] { return rows.value(i, fields[i].type); }));
                }
                return true;
            };
        });
    }

    bool isWritable() const override { return true; }

    std::optional<std::vector<Field>> fieldsOf(const TableName& table) const override {
        return QFileInfo::exists(path_) ? fieldsIn(source, connect(), table) : std::nullopt;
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
