#include "model/connections/object_location.h"

#include "model/failure.h"

#include <QHash>
#include <QRegularExpression>
#include <QUrl>

namespace millrace {
namespace {

using Service = ObjectLocation::Service;

QString firstVariable(std::initializer_list<const char*> names) {
    const auto* set = std::ranges::find_if_not(names, qEnvironmentVariableIsEmpty);
    return set == names.end() ? QString() : qEnvironmentVariable(*set).trimmed();
}

QString s3EndpointInVariables() {
    return firstVariable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
}

/// An address taken apart. A name in object storage may hold what a URL would have to escape, so this is no QUrl.
struct Parts {
    QString scheme;
    QString user;
    QString host; ///< With its port.
    QStringList names;

    static Parts of(const QString& address) {
        static const QRegularExpression form(R"(\A([\w:]+)://(?:([^/@]*)@)?([^/@]+)(/.*)?\z)");
        const QRegularExpressionMatch match = form.match(address);
        if (!match.hasMatch()) {
            throw Failure("A location is an address such as s3://bucket/lake or "
                          "abfss://container@account.dfs.core.windows.net/lake.");
        }
        Parts parts{match.captured(1).toLower(), match.captured(2), match.captured(3)};
        const bool isPasted = parts.scheme.startsWith("http") || parts.scheme.startsWith("abfs");
        const bool mayHaveUser = parts.scheme.startsWith("abfs") || parts.scheme.startsWith("wasb");
        static const QRegularExpression secret(R"(\?.*=|;.*=|;impersonate|;\S{40,})");
        if ((!parts.user.isEmpty() && !mayHaveUser) || parts.user.contains(':') || address.contains(secret)) {
            throw Failure("A location cannot hold a key or a token. Give it under Data sources.");
        }
        parts.user = QUrl::fromPercentEncoding(parts.user.toUtf8());
        parts.names = (isPasted ? QUrl::fromPercentEncoding(match.captured(4).toUtf8()) : match.captured(4))
                          .split('/', Qt::SkipEmptyParts);
        if (parts.names.contains(".") || parts.names.contains("..")) {
            throw Failure("A location cannot have . or .. in its path.");
        }
        return parts;
    }

    QString origin() const { return scheme.section(':', -1) + "://" + host; }

    QString takeName() { return names.isEmpty() ? QString() : names.takeFirst(); }
};

ObjectLocation inS3(const QString& endpoint, const QString& bucket, const QStringList& names) {
    const QUrl url(endpoint);
    if (url.path().size() > 1) {
        throw Failure("The endpoint of S3 is a host with no path, such as http://127.0.0.1:9000.");
    }
    return {Service::S3, endpoint.isEmpty() ? QString() : DataSource::web(url).name, {}, bucket, names.join('/')};
}

/// `account` is a name or an address. An emulator's endpoint may leave the name out.
ObjectLocation inAzure(const QString& account, const QString& endpoint, const QString& container,
                       const QStringList& names) {
    if (account.isEmpty() && endpoint.isEmpty()) {
        throw Failure("This location names no storage account. Write it as "
                      "abfss://container@account.dfs.core.windows.net/path, or set AZURE_STORAGE_ACCOUNT.");
    }
    const bool lacksName = !account.isEmpty() && QUrl(endpoint).path().size() <= 1;
    const AzurePlace place = AzurePlace::of(endpoint.isEmpty() ? account
                                            : lacksName        ? endpoint + '/' + AzurePlace::of(account).account
                                                               : endpoint);
    if (container.isEmpty()) {
        throw Failure("This location names no container.");
    }
    return {Service::Azure, place.endpoint, place.account, container, names.join('/')};
}

ObjectLocation atWebAddress(Parts parts, const QString& endpoint) {
    static const QRegularExpression amazon(R"(\A(?:(.+)\.)?s3(?:[.-][\w-]+)?\.amazonaws\.com\z)");
    if (const QRegularExpressionMatch match = amazon.match(parts.host); match.hasMatch()) {
        const QString bucket = match.hasCaptured(1) ? match.captured(1) : parts.takeName();
        // Without an endpoint, it would be read again as one at the server of the variables.
        const bool isNamed = endpoint.isEmpty() && !s3EndpointInVariables().isEmpty();
        return inS3(isNamed ? "https://" + parts.host.mid(match.hasCaptured(1) ? bucket.size() + 1 : 0) : endpoint,
                    bucket, parts.names);
    }
    const AzurePlace place = AzurePlace::of(parts.origin() + '/' + QUrl::toPercentEncoding(parts.names.value(0)));
    if (place.container.isEmpty()) {
        parts.takeName();
    }
    const QString container = parts.takeName();
    return inAzure(place.endpoint, endpoint, container, parts.names);
}

ObjectLocation locationAt(Parts parts, const QString& endpoint) {
    const QString& scheme = parts.scheme;
    if (scheme == "s3" || scheme == "s3a") {
        return inS3(endpoint.isEmpty() ? s3EndpointInVariables() : endpoint, parts.host, parts.names);
    }
    if (scheme.startsWith("s3:")) {
        const QString bucket = parts.takeName();
        return inS3(parts.origin(), bucket, parts.names);
    }
    if (scheme.section(':', -1).startsWith("http")) {
        return atWebAddress(parts, endpoint);
    }
    if (!QStringList{"abfss", "abfs", "wasbs", "wasb", "az", "azure"}.contains(scheme)) {
        throw Failure("Millrace knows no storage at " + scheme + "://. Use s3://, abfss://, az:// or https://.");
    }
    const AzureVariables variables = AzureVariables::read();
    const QString account = parts.user.isEmpty() ? variables.account : "https://" + parts.host;
    const bool isTheirs = parts.user.isEmpty() || parts.host.section('.', 0, 0) == variables.account;
    return inAzure(account, endpoint.isEmpty() && isTheirs ? variables.endpoint : endpoint,
                   parts.user.isEmpty() ? parts.host : parts.user, parts.names);
}

} // namespace

bool ObjectLocation::isAddress(const QString& text) {
    return !text.startsWith('/') && !text.startsWith("file:") && text.contains("://");
}

ObjectLocation ObjectLocation::of(const QString& address, const QString& endpoint) {
    ObjectLocation location = locationAt(Parts::of(address.trimmed()), endpoint.trimmed());
    location.source();
    return location;
}

DataSource ObjectLocation::source() const {
    return service == Service::S3 ? DataSource::s3(container, endpoint) : DataSource::azure(QUrl(endpoint));
}

QString ObjectLocation::toString() const {
    return source().name + (service == Service::S3 ? QString() : '/' + container) +
           (path.isEmpty() ? QString() : '/' + path);
}

QString ObjectLocation::usualAddress() const {
    const QString host = QUrl(endpoint).host();
    const QString lake =
        host.contains(".blob.") ? QString(host).replace(".blob.", ".dfs.") : account + ".dfs.core.windows.net";
    return (service == Service::S3 ? "s3://" + container : "abfss://" + container + '@' + lake) +
           (path.isEmpty() ? QString() : '/' + path);
}

AzureVariables AzureVariables::read() {
    QHash<QString, QString> listed;
    for (const QString& pair : firstVariable({"AZURE_STORAGE_CONNECTION_STRING"}).split(';')) {
        listed.insert(pair.section('=', 0, 0).trimmed().toLower(), pair.section('=', 1).trimmed());
    }
    return {listed.value("accountname", firstVariable({"AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"})),
            listed.value("blobendpoint", firstVariable({"AZURE_STORAGE_ENDPOINT", "AZURE_ENDPOINT"})),
            listed.value("accountkey",
                         firstVariable({"AZURE_STORAGE_KEY", "AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_ACCESS_KEY"})),
            listed.value("sharedaccesssignature", firstVariable({"AZURE_STORAGE_SAS_TOKEN", "AZURE_STORAGE_SAS_KEY"})),
            firstVariable({"AZURE_STORAGE_TOKEN"})};
}

} // namespace millrace
