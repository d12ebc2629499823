#pragma once

#include <QString>

#include <optional>

/// The system's store of secrets. Each function may wait for the user to unlock it, and throws a Failure.
namespace millrace::platform {

std::optional<QByteArray> readSecret(const QString& name);
void writeSecret(const QString& name, const QByteArray& secret);
void removeSecret(const QString& name);

} // namespace millrace::platform
