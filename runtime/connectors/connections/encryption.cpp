#include "runtime/connectors/connections/encryption.h"

#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/user_file.h"

#include <QJsonDocument>
#include <QRegularExpression>

namespace millrace::connections {
namespace {

const QString key = "encryption";

// In the order of Encryption.
const QStringList words{"verified", "required", "optional"};

} // namespace

std::optional<Encryption> encryptionOf(const DataSource& source) {
    const QJsonValue given = variableSetting(source, key);
    const QJsonValue word = given.isUndefined() ? readUserFile(key).value(source.name) : given;
    if (word.isUndefined()) {
        return std::nullopt;
    }
    if (!words.contains(word.toString())) {
        throw Failure("The encryption of " + source.name + " must be one of: " + words.join(", ") + '.');
    }
    return Encryption(words.indexOf(word.toString()));
}

void saveEncryption(const DataSource& source, std::optional<Encryption> encryption) {
    changeUserFile(key, [&](QJsonObject& sources) {
        sources.insert(source.name, encryption ? QJsonValue(words[int(*encryption)]) : QJsonValue::Undefined);
    });
}

bool isLoopback(const QString& host) {
    static const QRegularExpression own(R"(^(localhost|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}|::1)$)");
    return host.contains(own);
}

QString howToChoose(const DataSource& source, Encryption encryption) {
    const QString& word = words[int(encryption)];
    const QJsonDocument variable(QJsonObject{{"source", source.name}, {key, word}});
    return "set Encryption to " + word.left(1).toUpper() + word.mid(1) +
           " where you connect or under Data sources, or put " +
           QString::fromUtf8(variable.toJson(QJsonDocument::Compact)) + " in a MILLRACE_CREDENTIAL variable.";
}

} // namespace millrace::connections
