#pragma once

#include "tests/support/servers/server_process.h"
#include "tests/support/servers/web_server.h"

#include <QTemporaryDir>

namespace millrace::test {

/// A MariaDB server of its own on loopback, with a credential for it. Its database is `shop`, which ignores case.
class MariaDbServer {
public:
    MariaDbServer();

    int port() const { return port_; }
    QString address() const;

    /// M for the database, and for a table in it.
    QString m() const;
    QString m(const QString& table) const;

    /// Returns its rows without headings. Throws if it fails.
    QString run(const QString& sql) const;

private:
    QTemporaryDir folder_;
    int port_ = freePort();
    ServerProcess server_;
    GivenCredential given_{"mysql://" + address() + "/shop", "'user': 'analyst', 'password': 'se cret'"};
};

} // namespace millrace::test
