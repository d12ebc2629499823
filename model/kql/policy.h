#pragma once

#include "model/kql/moments.h"

#include <QJsonObject>

#include <vector>

namespace millrace::kql {

/// Kusto's query acceleration policy: which files of a shortcut are cached.
struct Policy {
    static constexpr int defaultDays = 36'500;

    /// Throws a Failure that names the key at fault.
    explicit Policy(const QJsonObject& object);

    static Policy of(bool enabled, int days = defaultDays);

    /// With the keys of `changes` in place of its own.
    Policy merged(const QJsonObject& changes) const;

    /// Whether data from `first` to `last` is to be cached. All are ticks.
    bool isHot(qint64 first, qint64 last, qint64 now) const;

    QJsonObject json;
    bool enabled = false;
    qint64 hot = 0;
    qint64 maxAge = 0;   ///< How old an answer about a table in object storage may be.
    QString hotColumn;   ///< Without one, a file is as old as its modification time.
    QString orderColumn; ///< Millrace's own: what the cache is sorted by.
    std::vector<std::pair<qint64, qint64>> windows;
};

} // namespace millrace::kql
