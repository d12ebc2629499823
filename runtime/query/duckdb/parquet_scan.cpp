#include "runtime/query/duckdb/parquet_scan.h"

#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/engine/statement.h"

namespace millrace::plan {
namespace {

QString conditionOf(const Predicate& predicate, const ParquetScan::Column& column, Proven type) {
    const QString stored = columnAlias(column.values);
    if (predicate.test == Predicate::Test::HasNoValue) {
        return stored + " IS NULL";
    }
    // Staged files hold ticks, and all others a timestamp.
    const bool holdsTicks = type == PhysicalType::DateTime && !column.decoding;
    const m::Value bound = holdsTicks ? m::Value(predicate.bound.date().ticks()) : predicate.bound;
    return stored + (predicate.test == Predicate::Test::Below ? " < " : " >= ") +
           literal(bound, Proven::of(bound)).value();
}

} // namespace

QString columnAlias(int position) {
    return "p" + QString::number(position);
}

QString valuesSql(const ParquetScan::Column& column) {
    const QString stored = columnAlias(column.values);
    if (column.negativeZeros) {
        return "CASE WHEN " + columnAlias(*column.negativeZeros) + " THEN -abs(" + stored + ") ELSE " + stored +
               " + 0 END";
    }
    return column.decoding ? QString(column.decoding->values).replace("%1", stored) : stored;
}

QString errorsSql(const ParquetScan::Column& column) {
    if (column.decoding && !column.decoding->refusal.isEmpty()) {
        return "error(" + engine::quoteText(column.decoding->refusal) + ")::BLOB";
    }
    if (column.decoding) {
        return QString(column.decoding->errors).replace("%1", columnAlias(column.values));
    }
    return column.errors ? columnAlias(*column.errors) : QString();
}

QString rowsSql(const ParquetScan& scan, const Schema& schema) {
    QStringList aliases;
    for (int i = 0; i < scan.width; ++i) {
        aliases << columnAlias(i);
    }
    QStringList conditions;
    for (const Predicate& predicate : scan.predicates) {
        conditions << conditionOf(predicate, scan.columns[predicate.column], schema.columns[predicate.column].proven);
    }
    return readParquet(scan.files, scan.alike) + " f(" + aliases.join(", ") + ")" +
           (conditions.isEmpty() ? "" : " WHERE " + conditions.join(" AND "));
}

} // namespace millrace::plan
