#include "runtime/connectors/connections/credentials.h"

#include "runtime/connectors/connections/user_file.h"
#include "runtime/platform/keychain.h"
#include "runtime/values/error.h"

#include <QJsonDocument>

namespace millrace::connections {
namespace {

const QString variablePrefix = "MILLRACE_CREDENTIAL";

/// Lists the sources that the keychain has a secret for, so that no other makes it ask to be unlocked.
const QString keychainSection = "inKeychain";

std::mutex holding;
std::map<DataSource, Credential> held;

QByteArray textOf(const QJsonObject& json) {
    return QJsonDocument(json).toJson(QJsonDocument::Compact);
}

/// A variable names its source in its value, since two sources could come to the same name of a variable.
std::vector<QJsonObject> variablesFor(const DataSource& source) {
    const QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    QStringList names = environment.keys();
    names.removeIf([](const QString& name) { return !name.startsWith(variablePrefix); });
    names.sort();
    std::vector<QJsonObject> found;
    for (const QString& name : std::as_const(names)) {
        const QJsonObject json = QJsonDocument::fromJson(environment.value(name).toUtf8()).object();
        const bool isAnonymous = Credential::fromJson(json).method == Credential::Method::Anonymous;
        try {
            if (!json["source"].isString() || (isAnonymous && !json.contains("encryption"))) {
                throw Failure(R"(It must be JSON such as {"source": "https://example.com", "token": "..."}.)");
            }
            if (DataSource::named(json["source"].toString()) == source) {
                found.push_back(json);
            }
        } catch (const Failure& failure) {
            throw Failure("The variable " + name + " is no credential. " + failure.message());
        }
    }
    return found;
}

std::optional<Credential> inEnvironment(const DataSource& source) {
    for (const QJsonObject& json : variablesFor(source)) {
        if (const Credential given = Credential::fromJson(json); given.method != Credential::Method::Anonymous) {
            return given;
        }
    }
    return std::nullopt;
}

} // namespace

Credential credentialFor(const DataSource& source) {
    if (const std::scoped_lock lock(holding); held.contains(source)) {
        return held[source];
    }
    if (const std::optional<Credential> given = inEnvironment(source)) {
        return *given;
    }
    if (!readUserFile(keychainSection).contains(source.name)) {
        return {};
    }
    try {
        const QByteArray secret = platform::readSecret(source.name).value_or(QByteArray());
        return Credential::fromJson(QJsonDocument::fromJson(secret).object());
    } catch (const Failure& failure) {
        throw signInFailure(source, failure.message());
    }
}

QJsonValue variableSetting(const DataSource& source, const QString& key) {
    for (const QJsonObject& json : variablesFor(source)) {
        if (json.contains(key)) {
            return json[key];
        }
    }
    return QJsonValue::Undefined;
}

void keepCredential(const DataSource& source, const Credential& credential, Persistence persistence) {
    const bool anonymous = credential.method == Credential::Method::Anonymous;
    if (persistence == Persistence::InKeychain && !anonymous) {
        platform::writeSecret(source.name, textOf(credential.toJson()));
        changeUserFile(keychainSection, [&](QJsonObject& listed) { listed[source.name] = true; });
    } else if (anonymous && readUserFile(keychainSection).contains(source.name)) {
        changeUserFile(keychainSection, [&](QJsonObject& listed) { listed.remove(source.name); });
        platform::removeSecret(source.name);
    }
    const std::scoped_lock lock(holding);
    held.erase(source);
    if (persistence == Persistence::UntilExit && !anonymous) {
        held[source] = credential;
    }
}

std::function<void()> restorerOfHeld(const DataSource& source) {
    const std::scoped_lock lock(holding);
    return [source, before = held.contains(source) ? std::optional(held[source]) : std::nullopt] {
        const std::scoped_lock restoring(holding);
        held.erase(source);
        if (before) {
            held[source] = *before;
        }
    };
}

void renewCredential(const DataSource& source, const Credential& credential) {
    if (const std::scoped_lock lock(holding); held.contains(source)) {
        held[source] = credential;
        return;
    }
    if (!inEnvironment(source) && readUserFile(keychainSection).contains(source.name)) {
        platform::writeSecret(source.name, textOf(credential.toJson()));
    }
}

QProcessEnvironment environmentWithHeld() {
    const std::scoped_lock lock(holding);
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    int number = 0;
    for (const auto& [source, credential] : held) {
        QJsonObject json = credential.toJson();
        json["source"] = source.name;
        // A digit sorts before the underscore of the user's own variables, so these win as they do here.
        variables.insert(variablePrefix + QString::number(++number), QString::fromUtf8(textOf(json)));
    }
    return variables;
}

Failure signInFailure(const DataSource& source, const QString& reason) {
    return Failure("Could not sign in to " + source.name + ". " + reason + signInAdvice, m::currentSite.locate())
        .withMissingAccess({MissingAccess::Kind::Credential, source.name});
}

} // namespace millrace::connections
