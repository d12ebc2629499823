#include "runtime/connectors/sqlite/connection.h"

#include "runtime/connectors/sqlite/sql_functions.h"
#include "runtime/query/remote/dialect.h"
#include "runtime/values/binary.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>
#include <QScopeGuard>

#include <sqlite3.h>

#include <cstring>

namespace millrace::database::sqlite {
namespace {

using Form = Type::Form;
using m::Kind;

/// A literal that SQLite has read, or a sum that it has made, can be off in the last binary place. That is told from a
/// digit of the value's own only where the column's decimals end well before a double's precision does.
m::Value decimalOf(double number, Type type) {
    constexpr int surelyOwnDigits = 12;
    constexpr int exactDigits = 15;
    auto digits = m::storedDigits(number, type.proven());
    if (!digits && std::abs(number) < std::pow(10.0, surelyOwnDigits - type.scale)) {
        digits = m::storedDigits(QByteArray::number(number, 'g', exactDigits).toDouble(), type.proven());
    }
    return digits ? m::Number::decimal(*digits, type.scale)
                  : fromSqlText(m::Number(number).toString().toStdString(), type);
}

template <typename Number>
QByteArray bytesOf(Number number) {
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

template <typename Number>
Number numberIn(std::string_view bytes) {
    Number number = 0;
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
}

int bindNumber(sqlite3_stmt* statement, int position, const m::Number& number) {
    if (const auto whole = number.toInteger(); whole && number.isExact()) {
        return sqlite3_bind_int64(statement, position, *whole);
    }
    if (std::isnan(number.toDouble()) || !survivesAsDouble(number)) {
        throw m::expressionError("SQLite cannot hold the number " + number.toString() + " without changing it.");
    }
    return sqlite3_bind_double(statement, position, number.toDouble());
}

int bindValue(sqlite3_stmt* statement, int position, const m::Value& value) {
    switch (value.kind()) {
    case Kind::Null:
        return sqlite3_bind_null(statement, position);
    case Kind::Logical:
        return sqlite3_bind_int(statement, position, int(value.logical()));
    case Kind::Number:
        return bindNumber(statement, position, value.number());
    case Kind::Binary: {
        const QByteArray bytes = value.binary().bytes();
        return sqlite3_bind_blob64(statement, position, bytes.constData(), bytes.size(), SQLITE_TRANSIENT);
    }
    default:
        const QByteArray text = toSqlText(value);
        return sqlite3_bind_text64(statement, position, text.constData(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    }
}

int isStopped(void* /*unused*/) {
    return int(m::stopToken().stop_requested());
}

int waitsOn(void* /*unused*/, int attempts) {
    constexpr int pauseMs = 20;
    sqlite3_sleep(pauseMs);
    return int(isStopped(nullptr) == 0 && attempts < Timeouts().answering.count() / pauseMs);
}

} // namespace

// SQLite's own rules of affinity, after the names that people use for dates, times and logicals.
Type typeOf(const QString& declared) {
    static const QRegularExpression decimal(R"(^(?:DECIMAL|NUMERIC)\s*\(\s*\d+\s*,\s*([12]?\d|3[0-8])\s*\))");
    static const std::vector<std::pair<QRegularExpression, Form>> rules = {
        {QRegularExpression("^BOOL"), Form::Logical},
        {QRegularExpression("^(DATETIMEOFFSET|TIMESTAMPTZ)"), Form::Zoned},
        {QRegularExpression("^(DATETIME|TIMESTAMP)"), Form::DateTime},
        {QRegularExpression("^DATE$"), Form::Date},
        {QRegularExpression("^TIME$"), Form::Time},
        {QRegularExpression("^DURATION$"), Form::Duration},
        {QRegularExpression("INT"), Form::Integer},
        {QRegularExpression("CHAR|CLOB|TEXT"), Form::Text},
        {QRegularExpression("BLOB"), Form::Binary},
        {QRegularExpression("REAL|FLOA|DOUB"), Form::Double}};
    if (const QRegularExpressionMatch match = decimal.match(declared); match.hasMatch()) {
        return {Form::Decimal, match.captured(1).toInt()};
    }
    const auto rule = std::ranges::find_if(rules, [&](const auto& each) { return declared.contains(each.first); });
    return {rule == rules.end() ? Form::Any : rule->second};
}

QString nameOf(Type type) {
    // In the order of the forms.
    static const QStringList names{"",     "TEXT",           "BOOLEAN",        "INTEGER",  "REAL",
                                   "REAL", "DECIMAL(38,%1)", "NUMERIC",        "TEXT",     "DATE",
                                   "TIME", "DATETIME",       "DATETIMEOFFSET", "DURATION", "BLOB"};
    return QString(names[int(type.form)]).replace("%1", QString::number(type.scale));
}

// Its storage class, and then the value as SQLite has it.
std::optional<QByteArray> storedCell(sqlite3_value* value) {
    const int stored = sqlite3_value_type(value);
    if (stored == SQLITE_NULL) {
        return std::nullopt;
    }
    QByteArray bytes(1, char(stored));
    if (stored == SQLITE_INTEGER) {
        return bytes + bytesOf(sqlite3_value_int64(value));
    }
    if (stored == SQLITE_FLOAT) {
        return bytes + bytesOf(sqlite3_value_double(value));
    }
    // Text is asked for as such, since a file may keep it in UTF-16.
    const void* content = stored == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    return bytes.append(static_cast<const char*>(content), sqlite3_value_bytes(value));
}

m::Value valueOf(std::string_view cell, Type type) {
    const int stored = cell.front();
    const std::string_view content = cell.substr(1);
    const auto takes = [&](Form form) { return type.form == form || type.form == Form::Any; };
    if (stored == SQLITE_INTEGER) {
        const auto whole = numberIn<std::int64_t>(content);
        return takes(Form::Integer) ? whole : valueOf(char(SQLITE_TEXT) + std::to_string(whole), type);
    }
    if (stored == SQLITE_FLOAT) {
        const auto number = numberIn<double>(content);
        return takes(Form::Double) ? number
               : type.form == Form::Decimal
                   ? decimalOf(number, type)
                   : valueOf(char(SQLITE_TEXT) + m::Number(number).toString().toStdString(), type);
    }
    if (type.form == Form::Binary || (stored == SQLITE_BLOB && type.form == Form::Any)) {
        return m::makeBinary(QByteArrayView(content).toByteArray());
    }
    return fromSqlText(content, type);
}

Statement::Statement(DataSource source, std::shared_ptr<sqlite3> connection, const QString& sql, Author author)
    : source_(std::move(source)), connection_(std::move(connection)), author_(author) {
    const QByteArray text = sql.toUtf8();
    const char* rest = nullptr;
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), text.constData(), -1, &prepared, &rest));
    statement_.reset(prepared, sqlite3_finalize);
    const int code = sqlite3_prepare_v2(connection_.get(), rest, -1, &prepared, nullptr);
    const bool hasMore = code != SQLITE_OK || prepared != nullptr;
    sqlite3_finalize(prepared);
    if (!statement_ || hasMore) {
        throw databaseError(source_, "A native query must be one statement.");
    }
}

void Statement::check(int code) const {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        m::checkCancelled();
        const m::Error error = databaseError(source_, QString::fromUtf8(sqlite3_errmsg(connection_.get())));
        m::Error::Fields fields = error.fields();
        // A statement that is too deep for SQLite's parser fails so too.
        fields.code = author_ == Author::Folding && code == SQLITE_ERROR ? m::Value(remote::refusalCode) : m::Value();
        throw m::Error(fields);
    }
}

void Statement::bind(const std::vector<m::Value>& values) {
    sqlite3_reset(statement_.get());
    if (const int wanted = sqlite3_bind_parameter_count(statement_.get()); wanted != std::ssize(values)) {
        throw databaseError(
            source_, QString("The statement has %1 parameters, and %2 are given.").arg(wanted).arg(values.size()));
    }
    for (int i = 0; i < std::ssize(values); ++i) {
        check(bindValue(statement_.get(), i + 1, values[i]));
    }
}

bool Statement::step() {
    const int code = sqlite3_step(statement_.get());
    check(code);
    return code == SQLITE_ROW;
}

std::vector<Field> Statement::fields() const {
    std::vector<Field> fields;
    for (int i = 0; i < sqlite3_column_count(statement_.get()); ++i) {
        fields.push_back({QString::fromUtf8(sqlite3_column_name(statement_.get(), i)),
                          typeOf(QString::fromUtf8(sqlite3_column_decltype(statement_.get(), i)).toUpper())});
    }
    return fields;
}

std::optional<QByteArray> Statement::cell(int column) const {
    // Another thread may be using the connection.
    sqlite3_mutex* mutex = sqlite3_db_mutex(connection_.get());
    sqlite3_mutex_enter(mutex);
    const auto leave = qScopeGuard([mutex] { sqlite3_mutex_leave(mutex); });
    return storedCell(sqlite3_column_value(statement_.get(), column));
}

bool Statement::read(RawRow& row) {
    const bool more = step();
    for (int i = 0; more && i < sqlite3_column_count(statement_.get()); ++i) {
        row.add(cell(i));
    }
    return more;
}

QString Statement::text(int column) const {
    return QString::fromUtf8(reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column)));
}

std::shared_ptr<sqlite3> connect(const DataSource& source, const QString& path, bool writes) {
    if (!writes) {
        m::openFile(path);
    }
    sqlite3* opened = nullptr;
    const int code =
        sqlite3_open_v2(qUtf8Printable(path), &opened,
                        writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY, nullptr);
    std::shared_ptr<sqlite3> connection(opened, sqlite3_close_v2);
    if (code != SQLITE_OK) {
        throw databaseError(source, QString::fromUtf8(sqlite3_errstr(code)));
    }
    constexpr int stepsBetweenChecks = 10'000;
    sqlite3_progress_handler(opened, stepsBetweenChecks, isStopped, nullptr);
    sqlite3_busy_handler(opened, waitsOn, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    addSqlFunctions(opened);
    return connection;
}

std::shared_ptr<sqlite3> copyInMemory(const DataSource& source, sqlite3* original) {
    std::shared_ptr<sqlite3> copy = connect(source, ":memory:", true);
    sqlite3_backup* backup = sqlite3_backup_init(copy.get(), "main", original, "main");
    const int code = backup != nullptr ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    if (code != SQLITE_DONE) {
        m::checkCancelled();
        throw databaseError(source, QString::fromUtf8(sqlite3_errstr(code)));
    }
    return copy;
}

} // namespace millrace::database::sqlite
