#pragma once

#include "runtime/query/duckdb/sql_dialect.h"

/// The SQL of our own engine, DuckDB.
namespace millrace::plan {

const SqlDialect& duckDb();

/// As that dialect has them.
std::optional<QString> literal(const m::Value& value, Proven type);
QString nullOf(Proven type);
std::optional<QString> pattern(const Scalar& scalar);
QString asDouble(const QString& value, Proven type);

/// A FROM clause for the files, whose columns match by name.
QString readParquet(const QStringList& files, bool alike = false);

/// An engine TIMESTAMP as ticks, and ticks as microseconds from 1970.
QString ticksOfTimestamp(const QString& timestamp);
QString microsecondsOfTicks(const QString& ticks);

} // namespace millrace::plan
