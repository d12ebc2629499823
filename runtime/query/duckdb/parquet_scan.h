#pragma once

#include "runtime/query/plan/scans.h"

/// A scan of Parquet files in the engine's SQL.
namespace millrace::plan {

/// SQL for a column's values, and for their errors if they may have any. In both, %1 is the column of the files.
struct ParquetDecoding {
    QString values;
    QString errors;
    QString refusal; ///< If the column cannot be read at all, why.
    QString name;
    QString storedType; ///< As the engine spells it. Empty if the type alone does not tell how to read the column.
};

/// What the SQL calls a column that goes by position.
QString columnAlias(int position);

QString valuesSql(const ParquetScan::Column& column);

/// Empty if it has none.
QString errorsSql(const ParquetScan::Column& column);

/// What follows FROM. The predicates test the files' own columns, by which the engine skips row groups.
QString rowsSql(const ParquetScan& scan, const Schema& schema);

} // namespace millrace::plan
