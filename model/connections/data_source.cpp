#include "model/connections/data_source.h"

#include "model/failure.h"

#include <QRegularExpression>
#include <QUrl>

namespace millrace {
namespace {

using Kind = DataSource::Kind;

const QStringList prefixes{
    "http", "azure:", "postgresql://", "sqlserver://", "odbc:", "sqlite:", "smtp://", "mysql://", "s3:"};

} // namespace

DataSource DataSource::web(const QUrl& url) {
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "http" && url.scheme() != "https")) {
        throw Failure("An address must start with http:// or https://, followed by a host.");
    }
    if (!url.userInfo().isEmpty()) {
        throw Failure("An address cannot hold a user name or a password. Give them under Data sources.");
    }
    QUrl origin = url.adjusted(QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
    if (origin.port() == (url.scheme() == "http" ? 80 : 443)) {
        origin.setPort(-1);
    }
    return {origin.toString(QUrl::FullyEncoded)};
}

DataSource DataSource::azure(const QUrl& account) {
    return {prefixes[int(Kind::Azure)] + web(account).name + account.path()};
}

DataSource DataSource::database(Kind kind, const QString& server, const QString& database) {
    const auto [host, port] = Server::of(kind, server);
    if (database.isEmpty()) {
        throw Failure("The database needs a name.");
    }
    return {prefixes[int(kind)] + (host.contains(':') ? '[' + host + ']' : host) +
            (port > 0 ? ':' + QString::number(port) : QString()) + '/' + database};
}

DataSource DataSource::s3(const QString& bucket, const QString& endpoint) {
    static const QRegularExpression bucketName(R"(\A[A-Za-z0-9][\w.-]{1,254}\z)");
    if (!bucket.contains(bucketName)) {
        throw Failure("'" + bucket + "' is not the name of a bucket.");
    }
    return {prefixes[int(Kind::S3)] + (endpoint.isEmpty() ? "/" : web(QUrl(endpoint)).name) + '/' + bucket};
}

DataSource DataSource::odbc(const QString& connectionString) {
    return {prefixes[int(Kind::Odbc)] + odbcText(odbcProperties(connectionString))};
}

DataSource DataSource::sqlite(const QString& path) {
    return {prefixes[int(Kind::Sqlite)] + path};
}

DataSource DataSource::mail(const QString& server) {
    const auto [host, port] = Server::of(Kind::Mail, server);
    return {prefixes[int(Kind::Mail)] + (host.contains(':') ? '[' + host + ']' : host) + ':' + QString::number(port)};
}

DataSource DataSource::named(const QString& name) {
    const Kind kind = DataSource{name}.kind();
    const QString rest = name.mid(prefixes[int(kind)].size());
    switch (kind) {
    case Kind::Web:
        return web(QUrl(name));
    case Kind::Azure:
        return AzurePlace::of(rest).source();
    case Kind::S3:
        return rest.startsWith("//") ? s3(rest.section('/', 2, 2), {}) : s3(rest.section('/', 3, 3), rest);
    case Kind::Odbc:
        return odbc(rest);
    case Kind::Sqlite:
        return sqlite(rest);
    case Kind::Mail:
        return mail(rest);
    default:
        return database(kind, rest.section('/', 0, 0), rest.section('/', 1));
    }
}

Kind DataSource::kind() const {
    const auto found =
        std::ranges::find_if(prefixes, [this](const QString& prefix) { return name.startsWith(prefix); });
    return found == prefixes.end() ? Kind::Web : Kind(found - prefixes.begin());
}

Server Server::of(Kind kind, const QString& text) {
    static const QRegularExpression form(
        R"(^(?:tcp:(?!\d+$))?(?:([\w.\\$-]+)|\[([0-9a-f:.]+)\])(?:[:,] ?(\d{1,5}))?$)");
    static const QRegularExpression own(R"(^(\.|\(local\))(?=$|[\\,]))");
    const QRegularExpressionMatch match = form.match(text.trimmed().toLower().replace(own, "localhost"));
    if (!match.hasMatch()) {
        throw Failure("A server is a host name or an address, and may end in a colon and a port.");
    }
    const QString host = match.captured(1) + match.captured(2);
    // A named instance of SQL Server tells its own port.
    const int usual = kind == Kind::Mail         ? 587
                      : kind == Kind::PostgreSql ? 5432
                      : kind == Kind::MySql      ? 3306
                      : host.contains('\\')      ? 0
                                                 : 1433;
    return {host, match.hasCaptured(3) ? match.captured(3).toInt() : usual};
}

OdbcProperties odbcProperties(const QString& connectionString) {
    static const QRegularExpression pair(
        R"(\G[\s;]*([^=;{}]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|([^;{][^;]*?|))\s*(?:;[\s;]*|$))");
    OdbcProperties properties;
    qsizetype end = 0;
    for (const QRegularExpressionMatch& match : pair.globalMatch(connectionString)) {
        const QString key = match.captured(1).toLower();
        if (key == "pwd" || key == "password") {
            throw Failure("A connection string cannot hold a password. Give it under Data sources.");
        }
        properties.emplace_back(key, match.captured(2).replace("}}", "}") + match.captured(3));
        end = match.capturedEnd();
    }
    if (properties.empty() || end < connectionString.size()) {
        throw Failure("A connection string is a list such as dsn=Sales or driver={SQLite3};database=sales.db.");
    }
    return properties;
}

QString odbcText(const OdbcProperties& properties) {
    static const QRegularExpression special(R"([;{}=]|^\s|\s$)");
    QStringList pairs;
    for (const auto& [key, value] : properties) {
        pairs << key + '=' + (value.contains(special) ? '{' + QString(value).replace("}", "}}") + '}' : value);
    }
    return pairs.join(';');
}

AzurePlace AzurePlace::of(const QString& text) {
    static const QRegularExpression bareName("^[a-z0-9]{3,24}$");
    static const QRegularExpression emulator(R"(^(localhost|[\d.]+|.*:.*|[^.]*)$)");
    QUrl url(text.contains(bareName) ? "https://" + text + ".blob.core.windows.net" : text);
    if (url.hasQuery()) {
        throw Failure("The address of a storage account cannot hold a SAS token. Give it under Data sources.");
    }
    // A data lake answers the blob service's requests too.
    url.setHost(url.host().replace(".dfs.", ".blob."));
    AzurePlace place{url.host().section('.', 0, 0), DataSource::web(url).name};
    QStringList names = url.path().split('/', Qt::SkipEmptyParts);
    if (url.host().contains(emulator)) {
        if (names.isEmpty()) {
            throw Failure("Without the account's name in its host, an address must have it first in its path.");
        }
        place.account = names.takeFirst();
        place.endpoint += '/' + place.account;
    }
    place.container = names.value(0);
    place.path = names.mid(1).join('/');
    return place;
}

DataSource AzurePlace::source() const {
    return DataSource::azure(QUrl(endpoint));
}

} // namespace millrace
