#include "runtime/connectors/odbc/database.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/database/load_log.h"
#include "runtime/connectors/database/streamed_table.h"
#include "runtime/connectors/odbc/statement.h"

namespace millrace::database::odbc {
namespace {

class Odbc final : public Database {
public:
    Odbc(const DataSource& where, OdbcProperties properties, Timeouts timeouts)
        : Database(where), properties_(std::move(properties)), timeouts_(timeouts) {}

    std::vector<TableName> tables() const override {
        const auto permit = connections::access().takeBriefly(source);
        Statement listed(source, properties_, timeouts_);
        listed.listTables();
        const auto text = [&](int column) {
            const std::optional<QByteArray> cell = listed.cell(column, {});
            return cell ? QString(valueOf(cell->toStdString(), {}).text()) : QString();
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

    m::TableRef table(const TableName& name) const override {
        const QString quote = nameQuote();
        QStringList parts{name.catalog, name.schema, name.name};
        parts.removeAll(QString());
        for (QString& part : parts) {
            part = quote + part.replace(quote, quote + quote) + quote;
        }
        return query({"SELECT * FROM " + parts.join('.')});
    }

    m::TableRef query(const NativeQuery& native) const override {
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
        return streamedTable(source, native, fields, open, valueOf);
    }

private:
    QString nameQuote() const {
        const auto permit = connections::access().takeBriefly(source);
        return Statement(source, properties_, timeouts_).nameQuote();
    }

    /// A driver describes only the first statement of a batch, and none that needs what an earlier one makes.
    std::vector<Field> fieldsOf(const NativeQuery& native) const {
        const auto permit = connections::access().takeBriefly(source);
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
        auto statement = std::make_unique<Statement>(source, properties_, timeouts_);
        statement->prepare(native);
        return statement;
    }

    OdbcProperties properties_;
    Timeouts timeouts_;
};

} // namespace

DatabasePtr open(const DataSource& source, OdbcProperties properties, Timeouts timeouts) {
    return std::make_shared<Odbc>(source, std::move(properties), timeouts);
}

} // namespace millrace::database::odbc
