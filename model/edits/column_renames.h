#pragma once

#include "model/dataflow/dataflow.h"
#include "model/edits/column_flow.h"

/// Carrying a column's new name through all that comes after it.
namespace millrace {

/// The columns of the table that `m` gives at a step of a query. Empty if it cannot be evaluated.
using ColumnsAt =
    std::function<std::optional<QStringList>(const QString& query, const QString& step, const QString& m)>;

/// The table of `step` has its columns under new names. The later steps, the queries that use this one, and their
/// destinations and partitions then use those names too. Throws a Failure.
Dataflow withRenamesCarried(const Dataflow& dataflow, const QString& query, const QString& step,
                            const ColumnRenames& renames, const ColumnsAt& columnsAt);

/// As `withoutStep`. If the step renames columns, what comes after it goes back to their old names.
Dataflow withoutStepAndItsRenames(const Dataflow& dataflow, const QString& query, const QString& step);

/// For a name that a step misses: the one of `columns` that has likely taken its place. Empty if none stands out.
QString likelyColumn(const Dataflow& dataflow, const QString& query, const QString& missing,
                     const QStringList& columns);

} // namespace millrace
