#pragma once

#include "model/dataflow/period.h"

#include <QStringList>

#include <vector>

class QJsonObject;

namespace millrace {

inline constexpr int maxPartitions = 10'000;
inline constexpr int maxPartitionFilters = 100;

/// The partition of the rows that have no key, or match no filter.
inline const QString remainderLabel = "Remainder";

/// How a query's rows are divided. Only the fields of its own kind are set.
struct Partitioning {
    enum class By : std::uint8_t { Period, Range, File, Custom };

    struct Filter {
        QString name;
        QString m; ///< A function of a row. A row belongs to the first filter that gives true.

        bool operator==(const Filter&) const = default;
    };

    By by = By::Period;
    Period period = Period::Month;
    QString column;
    int count = 0;
    std::vector<Filter> filters;

    /// As in millrace.json. Throws a Failure that says what is wrong.
    static Partitioning fromJson(const QJsonObject& json);
    QJsonObject toJson() const;

    /// "by month of OrderDate".
    QString text() const;

    /// "Sales - 2024-03" for the label "2024-03". A filter's partition has the filter's own name.
    QString nameOf(const QString& query, const QString& label) const;

    bool operator==(const Partitioning&) const = default;
};

/// Fabric's IncrementalRefreshSettings.
struct Incremental {
    QString column;
    int windowSize = 1;
    Period windowUnit = Period::Year;
    Period bucket = Period::Month;
    QString bookmark; ///< A bucket is reloaded when its maximum moves. Without one, the whole window always is.
    bool onlyConcluded = false;
    bool requiresFolding = false;

    /// The first and the last bucket that a refresh on this day loads.
    std::pair<int, int> window(QDate today) const;

    /// "by month of OrderDate, the last 2 years".
    QString text() const;

    bool operator==(const Incremental&) const = default;
};

} // namespace millrace
