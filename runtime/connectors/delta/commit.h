#pragma once

#include "runtime/connectors/delta/log.h"

#include <QSet>

namespace millrace::delta {

struct DataFile {
    QString name; ///< In the table's folder.
    qint64 bytes = 0;
    QJsonObject statistics;
    QJsonObject tags;
};

struct Change {
    enum class Mode : std::uint8_t { Replace, Append, Upsert };

    Mode mode = Mode::Replace;
    std::vector<Field> fields;
    std::vector<DataFile> files;
    QStringList rewritten;   ///< The paths that an upsert or an append removes.
    QSet<QString> kept;      ///< The paths that a replace does not remove.
    QJsonObject transaction; ///< A `txn` action, if there is one.
};

/// Flushes the files, and makes them visible as the version after `base`. False if another writer took that version.
/// `draft` is a free path in the table's folder.
[[nodiscard]] bool tryCommit(const Snapshot& base, const Change& change, const QString& draft);

} // namespace millrace::delta
