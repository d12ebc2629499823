#include "runtime/connectors/delta/properties.h"

#include <QRegularExpression>

namespace millrace::delta {

std::optional<bool> flagOf(const Snapshot& table, const QString& property, bool fallback) {
    const QString text = table.property(property).toLower();
    if (text.isEmpty()) {
        return fallback;
    }
    return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
}

std::optional<qint64> cutoffOf(const Snapshot& table, const QString& property, qint64 fallback) {
    static const QString term = R"((\d{1,9})\s+(millisecond|second|minute|hour|day|week)s?\s*)";
    static const QRegularExpression whole(R"(^(?:interval\s+)?(?:)" + term + "){1,6}$");
    static const QRegularExpression each(term);
    static const QHash<QString, qint64> units = {{"millisecond", 1},  {"second", 1000},    {"minute", 60'000},
                                                 {"hour", 3'600'000}, {"day", 86'400'000}, {"week", 604'800'000}};
    const QString text = table.property(property).toLower();
    if (text.isEmpty()) {
        return fallback;
    }
    if (!whole.match(text).hasMatch()) {
        return std::nullopt;
    }
    qint64 moment = QDateTime::currentMSecsSinceEpoch();
    for (const auto& match : each.globalMatch(text)) {
        moment -= match.captured(1).toLongLong() * units[match.captured(2)];
    }
    return moment;
}

} // namespace millrace::delta
