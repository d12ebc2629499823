#include "runtime/database/odbc/statement.h"

namespace millrace::database {
namespace {

using odbc::Statement;

class Odbc final : public Database {
public:
    Odbc(const DataSource& where, OdbcProperties properties, Patience patience)
        : Database(where), properties_(std::move(properties)), patience_(patience) {}

    std::vector<TableName> tables() const override {
        Statement listed(source, properties_, patience_);
        listed.listTables();
        const auto text = [&](int column) {
            const m::Value value = listed.cell(column, {}).get();
            return value.isNull() ? QString() : value.text();
        };
        std::vector<TableName> names;
        while (listed.next()) {
            TableName name{text(0), text(1), text(2), text(3) == "VIEW"};
            // SQL Server lists its own views among the user's, and its catalog is the database that was named.
            const bool isSqlServer = source.kind() == DataSource::Kind::SqlServer;
            name.catalog = isSqlServer ? QString() : name.catalog;
            if (!isSqlServer || (name.schema != "sys" && name.schema != "INFORMATION_SCHEMA")) {
                names.push_back(std::move(name));
            }
        }
        return names;
    }

    plan::TableRef table(const TableName& name) const override {
        const QString quote = Statement(source, properties_, patience_).nameQuote();
        QStringList parts{name.catalog, name.schema, name.name};
        parts.removeAll(QString());
        for (QString& part : parts) {
            part = quote + part.replace(quote, quote + quote) + quote;
        }
        return query({"SELECT * FROM " + parts.join('.')});
    }

    plan::TableRef query(const NativeQuery& native) const override {
        const std::vector<Field> fields = prepared(native)->fields();
        return streamedTable(source, fields, [this, alive = shared_from_this(), native, fields]() -> plan::RowCursor {
            std::shared_ptr<Statement> rows = prepared(native);
            rows->execute();
            checkUnchanged(source, fields, rows->fields());
            return [rows, fields](plan::Row& row) mutable {
                row.clear();
                if (fields.empty() || !rows->next()) {
                    rows.reset(); // The cursor may live on, and others wait for the connection.
                    return false;
                }
                for (int i = 0; i < std::ssize(fields); ++i) {
                    row.push_back(rows->cell(i, fields[i].type));
                }
                return true;
            };
        });
    }

private:
    std::unique_ptr<Statement> prepared(const NativeQuery& native) const {
        auto statement = std::make_unique<Statement>(source, properties_, patience_);
        statement->prepare(native);
        return statement;
    }

    OdbcProperties properties_;
    Patience patience_;
};

} // namespace

DatabasePtr odbcDatabase(const DataSource& source, OdbcProperties properties, Patience patience) {
    return std::make_shared<Odbc>(source, std::move(properties), patience);
}

DatabasePtr sqlServerDatabase(const QString& server, const QString& name, Patience patience) {
    const QStringList wanted{"ODBC Driver 18 for SQL Server", "ODBC Driver 17 for SQL Server", "FreeTDS"};
    const DataSource source = DataSource::database(DataSource::Kind::SqlServer, server, name);
    const auto driver = std::ranges::find_first_of(wanted, odbc::installedDrivers());
    if (driver == wanted.end()) {
        throw Failure("SQL Server needs one of these ODBC drivers, and none is installed: " + wanted.join(", ") + '.');
    }
    const auto [host, port] = Server::of(DataSource::Kind::SqlServer, server);
    return odbcDatabase(
        source,
        {{"driver", *driver}, {"server", port > 0 ? host + ',' + QString::number(port) : host}, {"database", name}},
        patience);
}

} // namespace millrace::database
