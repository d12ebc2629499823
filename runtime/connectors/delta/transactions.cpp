#include "runtime/connectors/delta/transactions.h"

#include "runtime/connectors/delta/properties.h"

#include <QCryptographicHash>
#include <QtEndian>

namespace millrace::delta {
namespace {

const QString idStart = "millrace-load-";

qint64 versionFor(const QString& key) {
    const QByteArray hash = QCryptographicHash::hash(key.toUtf8(), QCryptographicHash::Sha256);
    return qint64(qFromBigEndian<quint64>(hash.constData()) >> 1);
}

struct Recorded {
    qint64 moment = 0;
    qint64 version = 0;
    QString id;
};

/// Oldest first.
std::vector<Recorded> loadsOf(const Snapshot& table) {
    std::vector<Recorded> loads;
    for (const auto [id, action] : table.transactions.asKeyValueRange()) {
        if (id.startsWith(idStart)) {
            loads.push_back({action[u"lastUpdated"].toInteger(), action[u"version"].toInteger(), id});
        }
    }
    std::ranges::sort(loads, {}, &Recorded::moment);
    return loads;
}

QString freeId(const Snapshot& table) {
    int number = 0;
    while (table.transactions.contains(idStart + QString::number(number))) {
        ++number;
    }
    return idStart + QString::number(number);
}

} // namespace

QJsonObject transactionFor(const Snapshot& base, const QString& key, const QDateTime& since) {
    const std::vector<Recorded> loads = loadsOf(base);
    // Even if the clock is put back, a load is recorded after its own start and after all before it.
    const qint64 moment = std::max(
        {QDateTime::currentMSecsSinceEpoch(), since.toMSecsSinceEpoch(), loads.empty() ? 0 : loads.back().moment + 1});
    return {{"appId", std::ssize(loads) < rememberedLoads ? freeId(base) : loads.front().id},
            {"version", versionFor(key)},
            {"lastUpdated", moment}};
}

std::optional<bool> hasLoad(const Snapshot& table, const QString& key, const QDateTime& since) {
    const std::vector<Recorded> loads = loadsOf(table);
    if (std::ranges::count(loads, versionFor(key), &Recorded::version) > 0) {
        return true;
    }
    const qint64 start = since.toMSecsSinceEpoch();
    // By this property, other writers drop old actions from their checkpoints.
    const std::optional<qint64> expiry = cutoffOf(table, "delta.setTransactionRetentionDuration", 0);
    const bool displaced = std::ssize(loads) >= rememberedLoads && start < loads.front().moment;
    return displaced || !expiry || start < *expiry ? std::nullopt : std::optional(false);
}

} // namespace millrace::delta
