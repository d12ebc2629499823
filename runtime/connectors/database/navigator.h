#pragma once

#include "runtime/connectors/database/database.h"

namespace millrace::database {

/// The table of a database's tables: flat, or by catalog and schema.
m::Value navigatorOf(const DatabasePtr& database, bool hierarchical, bool seeksDestination);

/// Where in a database a navigation stands. The table has no name at the database itself or at a schema.
struct Position {
    DatabasePtr database;
    TableName table;

    /// As m::Observer::readsPlace is told of it: the database, the schema and the table, with slashes between.
    QString place() const;
};

/// Empty for a value that no navigator gave. It stands at a table only while a destination is being found.
std::optional<Position> positionOf(const m::Value& value);

} // namespace millrace::database
