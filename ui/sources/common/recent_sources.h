#pragma once

#include <QStringList>

#include <vector>

namespace millrace::ui {

/// A source that Get data has read, kept with the window's other preferences. It holds no secret.
struct RecentSource {
    QString kind;       ///< "File", "Web", or the title of a database's form.
    QStringList values; ///< The path, the address, or what was entered in the form.
    bool operator==(const RecentSource&) const = default;
};

/// The newest first.
std::vector<RecentSource> recentSources();
void addRecentSource(const RecentSource& source);
void clearRecentSources();

} // namespace millrace::ui
