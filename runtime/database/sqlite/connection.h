#pragma once

#include "runtime/database/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace millrace::database::sqlite {

/// A statement, which keeps its connection open. What fails raises an error.
class Statement {
public:
    Statement(DataSource source, std::shared_ptr<sqlite3> connection, const QString& sql);

    /// Starts it anew with these values.
    void bind(const std::vector<m::Value>& values);

    /// False at the end.
    bool step();

    /// By the types that their tables declare.
    std::vector<Field> fields() const;

    /// For `valueOf`. Empty for null.
    std::optional<QByteArray> cell(int column) const;
    QString text(int column) const;

private:
    void check(int code) const;

    DataSource source_;
    std::shared_ptr<sqlite3> connection_;
    std::shared_ptr<sqlite3_stmt> statement_;
};

/// What a declared type, in capitals, means to M.
Type typeOf(const QString& declared);

/// SQLite enforces no type, so a cell that is not of `type` raises an error.
m::Value valueOf(std::string_view cell, Type type);

/// It waits for other writers, and stops when the current evaluation is asked to.
std::shared_ptr<sqlite3> connect(const DataSource& source, const QString& path, bool writes);

} // namespace millrace::database::sqlite
