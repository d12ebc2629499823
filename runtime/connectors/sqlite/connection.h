#pragma once

#include "runtime/connectors/database/buffered_rows.h"
#include "runtime/connectors/database/database.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace millrace::database::sqlite {

/// A statement, which keeps its connection open. What fails raises an error.
class Statement {
public:
    /// Where SQLite rejects SQL that folding has written, the error has remote::refusalCode.
    enum class Author : std::uint8_t { Other, Folding };

    Statement(DataSource source, std::shared_ptr<sqlite3> connection, const QString& sql,
              Author author = Author::Other);

    /// Starts it anew with these values.
    void bind(const std::vector<m::Value>& values);

    /// False at the end.
    bool step();

    /// By the types that their tables declare.
    std::vector<Field> fields() const;

    /// Steps, and adds the row's cells as `storedCell` gives them.
    bool read(RawRow& row);

    QString text(int column) const;

private:
    void check(int code) const;
    std::optional<QByteArray> cell(int column) const;

    DataSource source_;
    std::shared_ptr<sqlite3> connection_;
    Author author_;
    std::shared_ptr<sqlite3_stmt> statement_;
};

/// What a declared type, in capitals, means to M.
Type typeOf(const QString& declared);

/// The reverse.
QString nameOf(Type type);

/// For `valueOf`. Empty for null.
std::optional<QByteArray> storedCell(sqlite3_value* value);

/// SQLite enforces no type, so a cell that is not of `type` raises an error.
m::Value valueOf(std::string_view cell, Type type);

/// It waits for other writers, and stops when the current evaluation is asked to.
std::shared_ptr<sqlite3> connect(const DataSource& source, const QString& path, bool writes);

/// A connection to a private copy of what another sees.
std::shared_ptr<sqlite3> copyInMemory(const DataSource& source, sqlite3* original);

} // namespace millrace::database::sqlite
