#pragma once

#include <QProcess>
#include <QTemporaryDir>

namespace millrace::test {

/// A PostgreSQL server of its own on loopback. Its database is `postgres`, whose order of text is not M's.
class PostgresServer {
public:
    static inline const QString user = "analyst";
    static inline const QString password = "it's a \\secret";

    /// It listens on `host`, which is an address of this machine, and takes connections from there only.
    explicit PostgresServer(QString host = "127.0.0.1");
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

    /// From now on, with a certificate for its host that it has signed itself. Returns the path of that.
    QString offerTls() const;

    QString log() const;

private:
    QString host_;
    QTemporaryDir folder_;
    int port_;
    QProcess server_;
};

/// An address of this machine that is not loopback. Empty if it has none.
QString outwardAddress();

/// PgBouncer in transaction mode, with one connection to the server for all of its clients.
class Pooler {
public:
    explicit Pooler(const PostgresServer& server);
    ~Pooler();

    QString address() const;
    QString source() const;
    QString m(const QString& table) const;

    /// As another of its clients. Returns what psql prints, errors included.
    QString run(const QString& sql) const;

private:
    QTemporaryDir folder_;
    int port_;
    QProcess pooler_;
};

} // namespace millrace::test
