#pragma once

#include <QByteArray>
#include <QString>

namespace millrace::ui {

/// Replaces a file atomically. Throws a Failure whose message is `problem`, such as "The chart could not be written",
/// and then the system's reason.
void saveFile(const QString& path, const QByteArray& content, const QString& problem);

} // namespace millrace::ui
