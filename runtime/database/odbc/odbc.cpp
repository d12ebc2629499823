#include "runtime/connections/access.h"
#include "runtime/connections/encryption.h"
#include "runtime/database/load_log.h"
#include "runtime/database/odbc/statement.h"
#include "runtime/database/streamed_table.h"

namespace millrace::database {
namespace {

using odbc::Statement;

class Odbc final : public Database {
public:
    Odbc(const DataSource& where, OdbcProperties properties, Patience patience)
        : Database(where), properties_(std::move(properties)), patience_(patience) {}

    std::vector<TableName> tables() const override {
        const auto place = connections::access().takeBriefly(source);
        Statement listed(source, properties_, patience_);
        listed.listTables();
        const auto text = [&](int column) {
            const std::optional<QByteArray> cell = listed.cell(column, {});
            return cell ? QString(odbc::valueOf(cell->toStdString(), {}).text()) : QString();
        };
        std::vector<TableName> names;
        while (listed.next()) {
            TableName name{text(0), text(1), text(2), text(3) == "VIEW"};
            // SQL Server lists its own views among the user's, and its catalog is the database that was named.
            const bool isSqlServer = source.kind() == DataSource::Kind::SqlServer;
            name.catalog = isSqlServer ? QString() : name.catalog;
            if (name.name != LoadLog::tableName &&
                (!isSqlServer || (name.schema != "sys" && name.schema != "INFORMATION_SCHEMA"))) {
                names.push_back(std::move(name));
            }
        }
        return names;
    }

    plan::TableRef table(const TableName& name) const override {
        const QString quote = nameQuote();
        QStringList parts{name.catalog, name.schema, name.name};
        parts.removeAll(QString());
        for (QString& part : parts) {
            part = quote + part.replace(quote, quote + quote) + quote;
        }
        return query({"SELECT * FROM " + parts.join('.')});
    }

    plan::TableRef query(const NativeQuery& native) const override {
        const std::vector<Field> fields = fieldsOf(native);
        const auto open = [this, alive = shared_from_this(), native, fields]() -> RawCursor {
            const std::shared_ptr<Statement> rows = prepared(native);
            rows->execute();
            checkUnchanged(source, fields, rows->fields());
            return [rows, fields](RawRow& row) {
                if (!rows->next()) {
                    rows->finish();
                    return false;
                }
                for (int i = 0; i < std::ssize(fields); ++i) {
                    row.add(rows->cell(i, fields[i].type));
                }
                return true;
            };
        };
        return streamedTable(source, native, fields, open, odbc::valueOf);
    }

private:
    QString nameQuote() const {
        const auto place = connections::access().takeBriefly(source);
        return Statement(source, properties_, patience_).nameQuote();
    }

    /// A driver describes only the first statement of a batch, and none that needs what an earlier one makes.
    std::vector<Field> fieldsOf(const NativeQuery& native) const {
        const auto place = connections::access().takeBriefly(source);
        std::unique_ptr<Statement> statement = prepared(native);
        try {
            if (std::vector<Field> fields = statement->fields(); !fields.empty()) {
                return fields;
            }
        } catch (const m::Error&) {
            statement.reset();
            statement = prepared(native);
        }
        statement->execute();
        return statement->fields();
    }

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

// Unless the user has chosen, a driver that can check the certificate does.
OdbcProperties sqlServerProperties(const QString& driver, const QString& server, const QString& name) {
    using enum connections::Encryption;
    const auto [host, port] = Server::of(DataSource::Kind::SqlServer, server);
    const DataSource source = DataSource::database(DataSource::Kind::SqlServer, server, name);
    const bool isFreeTds = driver == "FreeTDS";
    const auto usual = connections::isLoopback(host.section('\\', 0, 0)) ? Optional : isFreeTds ? Required : Verified;
    const auto encryption = connections::encryptionOf(source).value_or(usual);
    OdbcProperties properties{
        {"driver", driver}, {"server", port > 0 ? host + ',' + QString::number(port) : host}, {"database", name}};
    if (!isFreeTds) {
        properties.emplace_back("encrypt", encryption == Optional ? "no" : "yes");
        properties.emplace_back("trustservercertificate", encryption == Verified ? "no" : "yes");
    } else if (encryption == Verified) {
        throw Failure("FreeTDS cannot be told to check a certificate. Install Microsoft's driver, or " +
                      connections::howToChoose(source, Required));
    } else {
        properties.emplace_back("encryption", encryption == Optional ? "request" : "require");
    }
    return properties;
}

DatabasePtr sqlServerDatabase(const QString& server, const QString& name, Patience patience) {
    const QStringList wanted{"ODBC Driver 18 for SQL Server", "ODBC Driver 17 for SQL Server", "FreeTDS"};
    const DataSource source = DataSource::database(DataSource::Kind::SqlServer, server, name);
    const auto driver = std::ranges::find_first_of(wanted, odbc::installedDrivers());
    if (driver == wanted.end()) {
        throw Failure("SQL Server needs one of these ODBC drivers, and none is installed: " + wanted.join(", ") + '.');
    }
    return odbcDatabase(source, sqlServerProperties(*driver, server, name), patience);
}

} // namespace millrace::database
