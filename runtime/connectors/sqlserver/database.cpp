#include "runtime/connectors/sqlserver/database.h"

#include "runtime/connectors/connections/encryption.h"
#include "runtime/connectors/odbc/database.h"
#include "runtime/connectors/odbc/statement.h"

namespace millrace::database::sqlserver {

// Unless the user has chosen, a driver that can check the certificate does.
OdbcProperties connectionProperties(const QString& driver, const QString& server, const QString& name) {
    using enum connections::Encryption;
    const auto [host, port] = Server::of(DataSource::Kind::SqlServer, server);
    const DataSource source = DataSource::database(DataSource::Kind::SqlServer, server, name);
    const bool isFreeTds = driver == "FreeTDS";
    const auto usual = connections::isLoopback(host.section('\\', 0, 0)) ? Optional : isFreeTds ? Required : Verified;
    const auto encryption = connections::encryptionOf(source).value_or(usual);
    OdbcProperties properties{
        {"driver", driver}, {"server", port > 0 ? host + ',' + QString::number(port) : host}, {"database", name}};
    if (!isFreeTds) {
        properties.emplace_back("encrypt", encryption == Optional ? "no" : "yes");
        properties.emplace_back("trustservercertificate", encryption == Verified ? "no" : "yes");
    } else if (encryption == Verified) {
        throw Failure("FreeTDS cannot be told to check a certificate. Install Microsoft's driver, or " +
                      connections::howToChoose(source, Required));
    } else {
        properties.emplace_back("encryption", encryption == Optional ? "request" : "require");
    }
    return properties;
}

DatabasePtr open(const QString& server, const QString& name, Timeouts timeouts) {
    const QStringList wanted{"ODBC Driver 18 for SQL Server", "ODBC Driver 17 for SQL Server", "FreeTDS"};
    const DataSource source = DataSource::database(DataSource::Kind::SqlServer, server, name);
    const auto driver = std::ranges::find_first_of(wanted, odbc::installedDrivers());
    if (driver == wanted.end()) {
        throw Failure("SQL Server needs one of these ODBC drivers, and none is installed: " + wanted.join(", ") + '.');
    }
    return odbc::open(source, connectionProperties(*driver, server, name), timeouts);
}

} // namespace millrace::database::sqlserver
