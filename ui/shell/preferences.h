#pragma once

#include "ui/kit/theme/theme.h"

#include <QStringList>

/// What the window remembers between starts.
namespace millrace::ui::preferences {

Theme theme();
void setTheme(Theme theme);

/// Newest first, and only those that still exist.
QStringList recentWorkspaces();
void addRecentWorkspace(const QString& folder);

QByteArray windowGeometry();
void setWindowGeometry(const QByteArray& geometry);

} // namespace millrace::ui::preferences
