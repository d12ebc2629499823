#pragma once

#include <QSqlDatabase>
#include <QSqlQuery>
#include <QVariant>

#include <optional>

namespace millrace::history {

/// An open SQLite file. Every error is thrown as a Failure that names the file.
class Connection {
public:
    explicit Connection(const QString& path);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    const QString& path() const { return path_; }

    QSqlQuery prepare(const QString& sql);
    void execute(QSqlQuery& statement, const QVariantList& values);
    QSqlQuery execute(const QString& sql, const QVariantList& values = {});

    /// Moves to the statement's next row. Unlike QSqlQuery::next, does not pass off an error as the end.
    bool next(QSqlQuery& statement);

private:
    void close();
    [[noreturn]] void fail(const QSqlError& error) const;

    QString path_;
    QSqlDatabase database_;
};

/// Rolls back unless it is committed. While it lasts, reads see one state of the file.
class Transaction {
public:
    enum class Mode : std::uint8_t { Read, Write };

    Transaction(Connection& connection, Mode mode);
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    void commit();

private:
    Connection& connection_;
    QSqlQuery rollback_;
    bool committed_ = false;
};

/// Qt binds a null QString as NULL, though it is only an empty text.
inline QVariant toSql(const QString& text) {
    return text.isNull() ? QString("") : text;
}

inline QVariant toSql(const std::optional<QString>& text) {
    return text ? toSql(*text) : QVariant();
}

template <typename T>
QVariant toSql(const std::optional<T>& value) {
    return value ? QVariant(*value) : QVariant();
}

template <typename T>
std::optional<T> fromSql(const QVariant& value) {
    return value.isNull() ? std::nullopt : std::optional(value.value<T>());
}

} // namespace millrace::history
