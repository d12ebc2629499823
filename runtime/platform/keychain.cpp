#include "runtime/platform/keychain.h"

#include "model/failure.h"

#undef signals // GLib has a field of that name.
#include <libsecret/secret.h>

namespace millrace::platform {
namespace {

const SecretSchema schema{"org.millrace.Credential", SECRET_SCHEMA_NONE, {{"source", SECRET_SCHEMA_ATTRIBUTE_STRING}}};

void check(GError* error) {
    if (error != nullptr) {
        const QString message = QString::fromUtf8(error->message);
        g_error_free(error);
        throw Failure("The system keychain cannot be used: " + message + '.');
    }
}

} // namespace

std::optional<QByteArray> readSecret(const QString& name) {
    GError* error = nullptr;
    const std::unique_ptr<gchar, decltype(&secret_password_free)> found(
        secret_password_lookup_sync(&schema, nullptr, &error, "source", qUtf8Printable(name), nullptr),
        secret_password_free);
    check(error);
    return found ? std::optional(QByteArray(found.get())) : std::nullopt;
}

void writeSecret(const QString& name, const QByteArray& secret) {
    GError* error = nullptr;
    secret_password_store_sync(&schema, SECRET_COLLECTION_DEFAULT, qUtf8Printable("Millrace: " + name),
                               secret.constData(), nullptr, &error, "source", qUtf8Printable(name), nullptr);
    check(error);
}

void removeSecret(const QString& name) {
    GError* error = nullptr;
    secret_password_clear_sync(&schema, nullptr, &error, "source", qUtf8Printable(name), nullptr);
    check(error);
}

} // namespace millrace::platform
