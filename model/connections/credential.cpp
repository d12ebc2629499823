#include "model/connections/credential.h"

namespace millrace {
namespace {

// In the order of the methods.
const QStringList secretKeys{"", "password", "token", "apiKey", "accountKey", "sas"};

} // namespace

Credential Credential::fromJson(const QJsonObject& json) {
    Credential credential{json.contains("user") ? Method::Password : Method::Anonymous, json["user"].toString()};
    for (qsizetype method = 1; method < secretKeys.size(); ++method) {
        if (json.contains(secretKeys[method])) {
            credential.method = Method(method);
            credential.secret = json[secretKeys[method]].toString();
        }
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
    return json;
}

std::vector<Credential::Method> methodsFor(DataSource::Kind kind) {
    using enum Credential::Method;
    switch (kind) {
    case DataSource::Kind::Web:
        return {Anonymous, Password, Token, ApiKey};
    case DataSource::Kind::Azure:
        return {Anonymous, AccountKey, Sas};
    case DataSource::Kind::Sqlite:
        return {Anonymous};
    default:
        return {Anonymous, Password};
    }
}

} // namespace millrace
