#pragma once

#include <QJsonObject>

#include <functional>

/// What this user has decided about data sources. It lies outside any workspace, so that none can bring its own along,
/// and it holds no secret. Both functions throw a Failure.
namespace millrace::connections {

QJsonObject readUserFile(const QString& section);
void changeUserFile(const QString& section, const std::function<void(QJsonObject&)>& change);

} // namespace millrace::connections
