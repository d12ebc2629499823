#pragma once

#include <QProcess>
#include <QTemporaryDir>

namespace millrace::test {

/// A PostgreSQL server of its own on loopback. Its database is `postgres`, whose order of text is not M's.
class PostgresServer {
public:
    static inline const QString user = "analyst";
    static inline const QString password = "it's a \\secret";

    PostgresServer();
    ~PostgresServer();

    int port() const { return port_; }
    QString address() const;
    QString source() const;

    /// The members of a credential for it.
    static QString credential();

    /// M for the database, and for a table in it.
    QString m() const;
    QString m(const QString& table) const;

    /// Runs psql, and returns its rows without headings. Throws if it fails.
    QString run(const QString& sql) const;

    /// The program and the arguments that `run` starts, before the SQL.
    QStringList psql() const;

    /// Waits until the SQL gives true.
    void await(const QString& sql) const;

private:
    QTemporaryDir folder_;
    int port_;
    QProcess server_;
};

} // namespace millrace::test
