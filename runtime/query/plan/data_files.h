#pragma once

#include <QStringList>

#include <functional>
#include <optional>
#include <vector>

namespace millrace::plan {

/// A table whose rows are in Parquet files, but for its partition values and its deleted rows.
struct DataFiles {
    struct Column {
        QString name;       ///< In the files.
        QString storedType; ///< As the engine spells it.

        /// Of a column that the files leave out: its value in each, as text. An empty one is null.
        std::optional<QStringList> partitionValues;
    };

    QStringList files; ///< In the order of their rows.
    std::vector<Column> columns;

    qint64 deletedCount = 0;
    std::function<std::vector<quint32>(qsizetype file)> deletedRows;

    QString refusal; ///< If this does not tell enough to read the table, why.
};

} // namespace millrace::plan
