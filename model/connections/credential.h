#pragma once

#include "model/connections/data_source.h"

#include <QJsonObject>

namespace millrace {

/// How Millrace signs in to one data source.
struct Credential {
    enum class Method : std::uint8_t { Anonymous, Password, Token, ApiKey, AccountKey, Sas };

    Method method = Method::Anonymous;
    QString user;
    QString secret;

    /// The secret stands under the word for its method, such as `"password"`.
    static Credential fromJson(const QJsonObject& json);
    QJsonObject toJson() const;

    bool operator==(const Credential&) const = default;
};

/// Anonymous comes first.
std::vector<Credential::Method> methodsFor(DataSource::Kind kind);

} // namespace millrace
