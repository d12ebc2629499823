#include "ui/sources/common/recent_sources.h"

#include "ui/kit/theme/window_settings.h"

namespace millrace::ui {
namespace {

constexpr auto key = "sources";

} // namespace

std::vector<RecentSource> recentSources() {
    std::vector<RecentSource> sources;
    for (const QString& line : windowSettings().value(key).toStringList()) {
        sources.push_back({line.section('\n', 0, 0), line.split('\n').mid(1)});
    }
    return sources;
}

void addRecentSource(const RecentSource& source) {
    constexpr qsizetype kept = 10;
    const QString line = source.kind + '\n' + source.values.join('\n');
    QStringList lines = windowSettings().value(key).toStringList();
    lines.removeAll(line);
    lines.prepend(line);
    windowSettings().setValue(key, lines.mid(0, kept));
}

void clearRecentSources() {
    windowSettings().remove(key);
}

} // namespace millrace::ui
