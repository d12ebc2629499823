#pragma once

#include <QString>

#include <optional>
#include <vector>

class QUrl;

namespace millrace {

/// What a credential, an approval and a connection limit belong to. Two spellings of one place give one name.
struct DataSource {
    enum class Kind : std::uint8_t { Web, Azure, PostgreSql, SqlServer, Odbc, Sqlite, Mail, MySql, S3 };

    /// Such as `https://example.com`, `postgresql://example.com:5432/sales` or `odbc:dsn=Sales`.
    QString name;

    /// The scheme, host and port. Each of these throws a Failure for text that names no such place.
    static DataSource web(const QUrl& url);
    static DataSource azure(const QUrl& account);
    static DataSource database(Kind kind, const QString& server, const QString& database);
    /// `s3://bucket` at Amazon, or `s3:http://host:9000/bucket` at another endpoint.
    static DataSource s3(const QString& bucket, const QString& endpoint);
    static DataSource odbc(const QString& connectionString);
    static DataSource sqlite(const QString& path);

    /// `smtp://host:587`, from a host with or without its port.
    static DataSource mail(const QString& server);

    /// From a name as a person writes it, such as one without the default port.
    static DataSource named(const QString& name);

    Kind kind() const;

    auto operator<=>(const DataSource& other) const { return name.compare(other.name) <=> 0; }
    bool operator==(const DataSource&) const = default;
};

/// `host`, `host:port` or `host,port`. SQL Server's may start with `tcp:`, and have an instance after a backslash.
struct Server {
    QString host;
    int port = 0;

    static Server of(DataSource::Kind kind, const QString& text);
};

/// The keys and values of an ODBC connection string. Throws a Failure if it holds a password.
using OdbcProperties = std::vector<std::pair<QString, QString>>;
OdbcProperties odbcProperties(const QString& connectionString);
QString odbcText(const OdbcProperties& properties);

/// Where in Azure storage an account's name or an address leads.
struct AzurePlace {
    QString account;
    QString endpoint; ///< Of the account's blob service.
    QString container;
    QString path;

    static AzurePlace of(const QString& text);

    DataSource source() const;
};

} // namespace millrace
