#pragma once

#include "model/dataflow/query.h"
#include "runtime/connectors/delta/log.h"
#include "runtime/query/export/export.h"

/// Fitting a query's columns to a destination's. Each function throws a Failure that names all that do not fit.
namespace millrace {

/// A query's rows in the shape of the table that they go to.
struct Fitted {
    m::TableRef rows;
    std::vector<delta::Field> fields;
    std::vector<plan::StoredColumn> stored;
};

/// Delta types by column, for columns whose values are known to be of them already.
using KnownTypes = QHash<QString, QString>;

/// Without mappings, the table itself.
m::TableRef mapColumns(const m::Table& query, const std::vector<ColumnMapping>& mappings);

/// Whether choosing a column's type takes a reading of its values.
bool hasUntypedColumns(const m::Table& table);

/// The columns of a new table for these rows. One that has no type takes that of `existing`, if its values allow.
std::vector<delta::Field> fieldsFor(const m::Table& table, const KnownTypes& known,
                                    const std::vector<delta::Field>& existing = {});

/// A column that allows no null in `existing` still allows none.
std::vector<delta::Field> keepingConstraints(std::vector<delta::Field> fields,
                                             const std::vector<delta::Field>& existing);

/// For a fixed schema. With `allowsAbsent`, the table may have columns that the rows lack.
void checkSchema(const m::Table& table, const delta::Snapshot& existing, bool allowsAbsent);

/// A value that its field cannot hold becomes an error in its cell.
Fitted fitColumns(const m::Table& table, const std::vector<delta::Field>& fields, const KnownTypes& known);

} // namespace millrace
