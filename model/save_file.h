#pragma once

#include <QByteArray>
#include <QString>

#include <optional>

namespace millrace {

/// Replaces a file atomically. Gives the system's reason if it could not.
[[nodiscard]] std::optional<QString> trySaveFile(const QString& path, const QByteArray& content);

/// The same, but throws a Failure whose message is `problem`, such as "The chart could not be written", and then the
/// reason.
void saveFile(const QString& path, const QByteArray& content, const QString& problem);

} // namespace millrace
