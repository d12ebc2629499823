#pragma once

#include "model/dataflow/dataflow.h"

/// A custom column that searches a whole table for each row, where one merge would find all matches at once:
///
///     Table.AddColumn(Sales, "Cost", (row) => Table.SelectRows(Costs, each [Id] = row[Product]){0}[Cost])
///     Table.AddColumn(Sales, "Cost", each Costs{[Id = [Product]]}[Cost])
namespace millrace {

/// The name of the table that the step searches. Empty unless a merge can take the search's place.
QString tableLookedUp(const Step& step);

/// The step merges first, and then searches only the row's own matches, so the rest of its formula stays as it is.
/// Throws a Failure if it is no such step.
Dataflow withLookupMerged(const Dataflow& dataflow, const QString& query, const QString& step);

} // namespace millrace
