#include "model/connections/credential.h"

#include "model/failure.h"

#include <QUrl>

#include <array>

namespace millrace {
namespace {

// In the order of the methods.
const QStringList secretKeys{"",    "password",     "token",        "apiKey",     "accountKey",
                             "sas", "refreshToken", "clientSecret", "certificate"};

constexpr auto appKeys =
    std::to_array<std::pair<const char*, QString OAuthApp::*>>({{"clientId", &OAuthApp::clientId},
                                                                {"tenant", &OAuthApp::tenant},
                                                                {"scope", &OAuthApp::scope},
                                                                {"tokenUrl", &OAuthApp::tokenUrl},
                                                                {"authorizeUrl", &OAuthApp::authorizeUrl},
                                                                {"deviceUrl", &OAuthApp::deviceUrl}});

} // namespace

OAuthApp OAuthApp::completedFor(const DataSource& source, bool isForUser) const {
    if (clientId.isEmpty()) {
        throw Failure("Signing in needs the id of an application that is registered with the provider.");
    }
    if (!tokenUrl.isEmpty()) {
        return *this;
    }
    if (tenant.isEmpty() && !isForUser) {
        throw Failure("A service principal needs its tenant.");
    }
    const QString endpoint = "https://login.microsoftonline.com/" +
                             QString::fromLatin1(QUrl::toPercentEncoding(tenant.isEmpty() ? "organizations" : tenant)) +
                             "/oauth2/v2.0/";
    const QString resource = source.kind() == DataSource::Kind::Azure       ? "https://storage.azure.com"
                             : source.kind() == DataSource::Kind::SqlServer ? "https://database.windows.net/"
                                                                            : source.name;
    const QString wanted = scope.isEmpty() ? resource + "/.default" : scope;
    return {clientId,
            tenant,
            isForUser && !wanted.contains("offline_access") ? wanted + " offline_access" : wanted,
            endpoint + "token",
            endpoint + "authorize",
            endpoint + "devicecode"};
}

Credential Credential::fromJson(const QJsonObject& json) {
    Credential credential{json.contains("user") ? Method::Password : Method::Anonymous, json["user"].toString()};
    for (qsizetype method = 1; method < secretKeys.size(); ++method) {
        if (json.contains(secretKeys[method])) {
            credential.method = Method(method);
            credential.secret = json[secretKeys[method]].toString();
        }
    }
    for (const auto& [key, field] : appKeys) {
        credential.app.*field = json[key].toString();
    }
    return credential;
}

QJsonObject Credential::toJson() const {
    QJsonObject json;
    if (method == Method::Password) {
        json["user"] = user;
    }
    if (method != Method::Anonymous) {
        json[secretKeys[int(method)]] = secret;
    }
    for (const auto& [key, field] : appKeys) {
        if (usesOAuth() && !(app.*field).isEmpty()) {
            json[key] = app.*field;
        }
    }
    return json;
}

std::vector<Credential::Method> methodsFor(DataSource::Kind kind) {
    using enum Credential::Method;
    switch (kind) {
    case DataSource::Kind::Web:
        return {Anonymous, Password, Token, ApiKey, Account, ClientSecret, Certificate};
    case DataSource::Kind::Azure:
        return {Anonymous, AccountKey, Sas, Token, Account, ClientSecret, Certificate};
    case DataSource::Kind::SqlServer:
        return {Anonymous, Password, Account, ClientSecret, Certificate};
    case DataSource::Kind::Sqlite:
        return {Anonymous};
    default:
        return {Anonymous, Password};
    }
}

} // namespace millrace
