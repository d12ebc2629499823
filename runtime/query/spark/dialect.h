#pragma once

#include "runtime/query/duckdb/sql_dialect.h"

namespace millrace::spark {

/// The SQL of Spark 3.5 and later, with ANSI mode on. All of its sort keys ascend, so that a struct can be an ordinal.
const plan::SqlDialect& dialect();

QString typeName(m::Proven type);

/// Spark's type for a Parquet column of this type of our engine. Empty if Spark cannot read it alike.
QString storedType(const QString& engineType);

/// SQL for the values of such a column in their physical type.
QString fromStored(const QString& column, const QString& engineType, m::Proven type);

/// The reverse, for a column of a Delta table. `mType` is as a Delta field has it.
QString toStored(const QString& value, const QString& deltaType, const QString& mType);

} // namespace millrace::spark
