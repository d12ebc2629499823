#pragma once

#include "runtime/delta/log.h"
#include "runtime/m/readings.h"

/// What a table knows of its partitions. It stands in the tags of each data file, and so in the same commit.
namespace millrace::partitions {

struct State {
    QString label;
    int key = 0;
    QString scheme;
    QString mark;    ///< A digest of the query and of the partition's source. Empty if it always has to be reloaded.
    m::Stamps reads; ///< What else was read to make it.

    QJsonObject tags(int files) const;
};

struct Stored {
    State state;
    QStringList paths;
    qint64 rows = 0;
    qint64 bytes = 0;
    QDateTime loadedAt;
};

struct Holdings {
    QMap<QString, Stored> partitions; ///< By label.
    QStringList foreign;              ///< The paths of files that belong to none of them.

    /// With a `scheme`, the partitions of any other count as foreign.
    static Holdings of(const delta::Snapshot& table, const std::optional<QString>& scheme = {});
};

} // namespace millrace::partitions
