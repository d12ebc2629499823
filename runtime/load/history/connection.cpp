#include "runtime/load/history/connection.h"

#include "runtime/load/history/damage.h"

#include <QSqlError>
#include <QUuid>

#include <sqlite3.h>

namespace millrace::history {

Connection::Connection(const QString& path)
    : path_(path), database_(QSqlDatabase::addDatabase("QSQLITE", QUuid::createUuid().toString())) {
    database_.setDatabaseName(path);
    database_.setConnectOptions("QSQLITE_BUSY_TIMEOUT=30000");
    if (!database_.open()) {
        const QSqlError error = database_.lastError();
        close();
        fail(error);
    }
}

Connection::~Connection() {
    close();
}

void Connection::close() {
    // Qt releases a connection only once no handle to it is left.
    const QString name = database_.connectionName();
    database_ = QSqlDatabase();
    QSqlDatabase::removeDatabase(name);
}

void Connection::fail(const QSqlError& error) const {
    const QString reason = error.databaseText().isEmpty() ? error.driverText() : error.databaseText();
    // Our statements fit our schema, so a plain error means that the file has some other one.
    const int code = error.nativeErrorCode().toInt() & 0xFF;
    const bool misfits = code == SQLITE_ERROR && (reason.startsWith("no such") || reason.contains("column") ||
                                                  reason.startsWith("unsupported file format"));
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || misfits) {
        throw Damaged(reason, path_);
    }
    throw Failure("Cannot use the run history: " + reason, {.file = path_});
}

QSqlQuery Connection::prepare(const QString& sql) {
    QSqlQuery statement(database_);
    statement.setForwardOnly(true);
    if (!statement.prepare(sql)) {
        fail(statement.lastError());
    }
    return statement;
}

void Connection::execute(QSqlQuery& statement, const QVariantList& values) {
    for (const QVariant& value : values) {
        statement.addBindValue(value);
    }
    if (!statement.exec()) {
        fail(statement.lastError());
    }
}

QSqlQuery Connection::execute(const QString& sql, const QVariantList& values) {
    QSqlQuery statement = prepare(sql);
    execute(statement, values);
    return statement;
}

bool Connection::next(QSqlQuery& statement) {
    const bool found = statement.next();
    if (!found && statement.lastError().isValid()) {
        fail(statement.lastError());
    }
    return found;
}

Transaction::Transaction(Connection& connection, Mode mode)
    : connection_(connection), rollback_(connection.prepare("ROLLBACK")) {
    // A writer takes its lock at once: SQLite waits for a lock only until a transaction has read something.
    connection_.execute(mode == Mode::Write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
    if (!committed_) {
        rollback_.exec();
    }
}

void Transaction::commit() {
    connection_.execute("COMMIT");
    committed_ = true;
}

} // namespace millrace::history
