#pragma once

#include "runtime/connectors/delta/log.h"
#include "runtime/values/context/readings.h"

#include <QDateTime>

/// What a table knows of its partitions. It stands in the tags of each data file, and so in the same commit.
namespace millrace::partitions {

struct State {
    QString label;
    int key = 0;
    QString scheme;
    QString
        fingerprint; ///< A digest of the query and of the partition's source. Empty if it always has to be reloaded.
    m::Stamps reads; ///< What else was read to make it.

    /// The rest is kept by incremental refresh, and is empty where it is not known.
    QString queryDigest; ///< A digest of the version of the query that made the rows.
    /// A digest of the query and of SourcePartition::rowsStamp, when the period was last compared with them.
    QString compared;
    QDate historyEnd; ///< Earlier rows had left the window, so the source need not have them.

    QJsonObject tags(int files) const;
};

/// What `compared` is for a period of which the source had no rows.
inline const QString comparedWithNothing = "nothing";

struct Stored {
    State state;
    QStringList paths;
    qint64 rows = 0;
    qint64 bytes = 0;
    QDateTime loadedAt;
    QStringList adopted; ///< Files outside the table, with those of its rows that stand in foreign files.
};

struct TablePartitions {
    QMap<QString, Stored> partitions; ///< By label.
    QStringList foreign;              ///< The paths of files that belong to none of them.
    QDate historyEnd;                 ///< The latest that any file records.

    /// With a `scheme`, the partitions of any other count as foreign.
    static TablePartitions of(const delta::Snapshot& table, const std::optional<QString>& scheme = {});
};

} // namespace millrace::partitions
