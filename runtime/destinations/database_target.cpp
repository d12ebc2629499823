#include "runtime/connections/access.h"
#include "runtime/connections/downloads.h"
#include "runtime/database/navigator.h"
#include "runtime/delta/types.h"
#include "runtime/destinations/target.h"
#include "runtime/destinations/upsert.h"
#include "runtime/engine/statement.h"
#include "runtime/m/conversion.h"
#include "runtime/m/host.h"
#include "runtime/plan/rows.h"
#include "runtime/plan/sql/cells.h"

namespace millrace {
namespace {

using namespace database;
using Form = Type::Form;
using m::Kind;

/// As for a Delta table, but a database has types for times, durations, offsets and any decimal.
std::vector<Field> ownFields(const m::Table& table, const KnownTypes& known) {
    std::vector<Field> fields;
    for (const delta::Field& field : fieldsFor(table, known)) {
        const plan::Column& column = table.column(int(fields.size()));
        const Kind kind = column.proven == plan::Storage::Opaque ? column.type.type().kind : column.proven.kind();
        Type type = Type::of(delta::mappingOf(field.type).value().storage).value();
        if (kind == Kind::Time || kind == Kind::Duration || kind == Kind::DateTimeZone) {
            type = {kind == Kind::Time ? Form::Time : kind == Kind::Duration ? Form::Duration : Form::Zoned};
        } else if (column.type.type().claim == "Decimal.Type" && column.proven.storage != plan::Storage::Decimal) {
            type = {Form::Numeric};
        }
        fields.push_back({field.name, type});
    }
    return fields;
}

/// A moment without a zone is taken as UTC, as our own tables store it.
bool takes(Type type, Kind kind) {
    return type.form == Form::Any || kind == Kind::Null || kind == type.kind() ||
           (kind == Kind::DateTime && type.form == Form::Zoned);
}

/// Raises an error where the database would change the value without a word.
m::Value storable(const m::Value& value, Type type, bool isCurrency) {
    if (!takes(type, value.kind())) {
        throw m::cannotConvert(value, type.kind());
    }
    m::Value stored =
        isCurrency && value.is(Kind::Number) ? m::convert(value, m::Target::Currency, *m::host().culture) : value;
    if (type.form == Form::Integer || type.form == Form::Decimal) {
        plan::checkStorable(stored, type.proven());
    }
    if (value.is(Kind::Text) && value.text().contains(QChar(0))) {
        throw m::expressionError("A database cannot hold text with a null character.");
    }
    return stored;
}

/// The rows wait in a file until the commit, which is the whole transaction. So no lock is held while a source is slow,
/// and a query can replace a table that it reads.
class DatabaseTarget final : public Target {
public:
    DatabaseTarget(Position place, Destination destination)
        : database_(std::move(place.database)), table_(std::move(place.table)), destination_(std::move(destination)) {
        table_.schema = table_.schema.isEmpty() ? database_->defaultSchema() : table_.schema;
        path = database_->source.name + ' ' + table_.quoted();
        checkName(table_.name);
        existing_ = database_->fieldsOf(table_);
        if (!existing_ && !destination_.allowCreation) {
            throw Failure("The table " + path + " does not exist, and this destination may not create it.");
        }
    }

    Fitted fit(const m::Table& table, const KnownTypes& known) const override {
        checkKeys(table, destination_.upsertKeys);
        std::ranges::for_each(table.names()->list(), [this](const QString& name) { checkName(name); });
        fields_ = ownFields(table, known);
        if (existing_ && !isDynamic()) {
            matched(*existing_, table);
        }
        return {&table};
    }

    void write(const Fitted& fitted, const std::optional<FastCopy>& /*fastCopy*/) override {
        file_ = connections::access().downloads->newFile();
        std::vector<int> binaries;
        for (int i = 0; i < std::ssize(fields_); ++i) {
            if (fields_[i].type.form == Form::Binary) {
                binaries.push_back(i);
            }
        }
        copy_ = plan::stageTable(*fitted.rows, *file_, binaries);
        if (!copy_) {
            throw Failure("The query holds nested values, which a destination cannot store. Expand or remove them.");
        }
        plan::raiseFirstCellError(*copy_->open());
        rows = copy_->rows;
        bytes = copy_->bytes;
    }

    void commit() override {
        const std::unique_ptr<Transaction> work = database_->begin(table_);
        const plan::TableRef source = copy_.value().open();
        const std::vector<Field> fields = matched(prepare(*work), *source);
        if (destination_.upsertKeys.isEmpty()) {
            insert(*work, table_.quoted(), fields, *source);
        } else {
            upsert(*work, fields, *source);
        }
        m::checkCancelled();
        work->execute("COMMIT");
    }

    std::unique_ptr<Target> forErrors(bool add) const override {
        const TableName name{{}, table_.schema, table_.name + "_errors"};
        const Destination settings{.method = replaces() ? UpdateMethod::Replace : UpdateMethod::Append};
        return add || (replaces() && database_->fieldsOf(name))
                   ? std::make_unique<DatabaseTarget>(Position{database_, name}, settings)
                   : nullptr;
    }

private:
    bool replaces() const { return destination_.method == UpdateMethod::Replace && destination_.upsertKeys.isEmpty(); }
    bool isDynamic() const { return replaces() && destination_.dynamicSchema; }

    /// PostgreSQL would cut a longer one short.
    void checkName(const QString& name) const {
        constexpr qsizetype longest = 63;
        if (name.isEmpty() || name.contains(QChar(0)) ||
            (database_->source.kind() == DataSource::Kind::PostgreSql && name.toUtf8().size() > longest)) {
            throw Failure("'" + name + "' cannot name a table or a column of this database. Use 1 to 63 bytes.");
        }
    }

    /// The table's own fields for the query's columns. Throws a Failure that names all that differ.
    std::vector<Field> matched(const std::vector<Field>& existing, const m::Table& source) const {
        std::vector<Field> fields;
        QStringList differences;
        for (const Field& own : fields_) {
            const auto found = std::ranges::find(existing, own.name, &Field::name);
            const plan::Column& column = source.column(source.position(own.name));
            const bool isTyped = column.type.type().kind > Kind::Null || column.proven.kind() > Kind::Null;
            if (found == existing.end()) {
                differences << "'" + own.name + "' is not in the table";
                continue;
            }
            if (isTyped && !takes(found->type, own.type.kind())) {
                differences << "'" + own.name + "' is " + m::kindName(own.type.kind()) + " in the query and " +
                                   m::kindName(found->type.kind()) + " in the table";
            }
            fields.push_back(*found);
        }
        for (const Field& field : existing) {
            if (destination_.mappings.empty() && source.names()->find(field.name) < 0) {
                differences << "'" + field.name + "' is not in the query";
            }
        }
        if (!differences.isEmpty()) {
            throw Failure("The query does not match the fixed schema of " + path + ": " + differences.join("; ") +
                          ". Only Replace with a dynamic schema changes the columns of a table.");
        }
        return fields;
    }

    /// A table whose columns stay is emptied and not dropped, so that its indexes and rights stay too.
    std::vector<Field> prepare(Transaction& work) const {
        const auto definitions = [&](const std::vector<Field>& fields) {
            QStringList all;
            for (const Field& field : fields) {
                all << engine::quoteName(field.name) + ' ' + work.typeName(field.type);
            }
            return all.join(", ");
        };
        const std::optional<std::vector<Field>> existing = work.fieldsOf(table_);
        if (existing && (!isDynamic() || definitions(*existing) == definitions(fields_))) {
            if (replaces()) {
                work.execute(work.emptying(table_.quoted()));
            }
            return *existing;
        }
        if (existing) {
            work.execute("DROP TABLE " + table_.quoted());
        }
        work.execute("CREATE TABLE " + table_.quoted() + " (" + definitions(fields_) + ')');
        return fields_;
    }

    static void insert(Transaction& work, const QString& table, const std::vector<Field>& fields,
                       const m::Table& source) {
        std::vector<char> isCurrency;
        for (const plan::Column& column : source.schema().columns) {
            isCurrency.push_back(char(column.type.type().claim == "Currency.Type"));
        }
        qint64 number = 0;
        plan::Row row;
        work.insert(table, fields, [&, next = plan::openRows(source)](std::vector<m::Value>& values) {
            values.clear();
            if (!next(row)) {
                return false;
            }
            ++number;
            for (size_t i = 0; i < fields.size(); ++i) {
                try {
                    values.push_back(storable(row[i].get(), fields[i].type, isCurrency[i] != 0));
                } catch (const m::Error& error) {
                    throw plan::cellFailure(error, fields[i].name, number);
                }
            }
            return true;
        });
    }

    /// Rows are updated, not deleted and added, so that what refers to them stays.
    void upsert(Transaction& work, const std::vector<Field>& fields, const m::Table& source) const {
        const QString fresh = "millrace_rows";
        const QString columns = columnList(fields);
        work.execute("CREATE TEMPORARY TABLE " + fresh + " AS SELECT " + columns + " FROM " + table_.quoted() +
                     " WHERE false");
        insert(work, fresh, fields, source);

        QStringList keys;
        QStringList matches;
        QStringList changes;
        for (const Field& field : fields) {
            const QString name = engine::quoteName(field.name);
            if (destination_.upsertKeys.contains(field.name)) {
                keys << name;
                matches << work.same("o." + name, "n." + name);
            } else {
                changes << name + " = n." + name;
            }
        }
        const QString key = keys.join(", ");
        QStringList repeated = work.execute("SELECT count(*), " + key + " FROM " + fresh + " GROUP BY " + key +
                                            " HAVING count(*) > 1 LIMIT 1");
        if (!repeated.isEmpty()) {
            const QString count = repeated.takeFirst();
            throw Failure("An upsert needs one row for each key, and the query has " + count + " rows with " + key +
                          " = " + repeated.join(", ") + ". Remove the duplicates, or add a column to the key.");
        }
        const QString old = table_.quoted() + " AS o";
        const QString match = matches.join(" AND ");
        // Without the index, SQLite would search all new rows for each old one.
        work.execute("CREATE INDEX millrace_keys ON " + fresh + " (" + key + ')');
        work.execute("ANALYZE " + fresh);
        if (!changes.isEmpty()) {
            work.execute("UPDATE " + old + " SET " + changes.join(", ") + " FROM " + fresh + " AS n WHERE " + match);
        }
        work.execute("INSERT INTO " + table_.quoted() + " (" + columns + ") SELECT n.* FROM " + fresh +
                     " AS n LEFT JOIN (SELECT DISTINCT " + key + ", 1 AS millrace_found FROM " + table_.quoted() +
                     ") AS o ON " + match + " WHERE o.millrace_found IS NULL");
    }

    DatabasePtr database_;
    TableName table_;
    Destination destination_;
    std::optional<std::vector<Field>> existing_;
    mutable std::vector<Field> fields_; ///< Of the rows that were fitted last.
    std::shared_ptr<const QString> file_;
    std::optional<plan::StagedTable> copy_;
};

} // namespace

std::unique_ptr<Target> databaseTarget(const Position& place, const Destination& destination) {
    if (!place.database->isWritable()) {
        throw Failure("Of the databases, only PostgreSQL and SQLite can be destinations.");
    }
    if (place.table.name.isEmpty()) {
        throw Failure("A destination must navigate to a table of the database.");
    }
    return std::make_unique<DatabaseTarget>(place, destination);
}

} // namespace millrace
