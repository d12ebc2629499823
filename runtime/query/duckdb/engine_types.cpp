#include "runtime/query/duckdb/engine_types.h"

#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/engine/statement.h"
#include "runtime/values/named_types.h"

namespace millrace {

using enum m::PhysicalType;

namespace {

QString unless(const QString& condition, const QString& message, const QString& value) {
    return "CASE WHEN " + condition + " THEN error(" + message + ") ELSE " + value + " END";
}

ColumnDecoding timeFrom(const QString& ticks) {
    return {"Time", Time,
            unless(ticks + " NOT BETWEEN 0 AND " + QString::number(m::ticksPerDay),
                   "'A time of day lies outside 00:00 to 24:00.'", ticks)};
}

ColumnDecoding dateTimeFrom(const QString& ticks, const QString& tooFar) {
    const QString message = "'The timestamp ' || %1::VARCHAR || ' lies far outside the years 1 to 9999.'";
    return {"DateTime", DateTime, unless(tooFar, message, ticks), {}, tooFar};
}

} // namespace

m::Column ColumnDecoding::column() const {
    return {m::nullableType(m::namedType(type + ".Type")), proven};
}

QString ColumnDecoding::sqlFor(int position) const {
    return QString(sql).replace("%1", "p" + QString::number(position));
}

ColumnDecoding decodingOf(const QString& type) {
    static const QHash<QString, ColumnDecoding> plain = {
        {"BOOLEAN", {"Logical", Logical, "%1"}},
        {"TINYINT", {"Int8", Integer, "%1::BIGINT"}},
        {"SMALLINT", {"Int16", Integer, "%1::BIGINT"}},
        {"INTEGER", {"Int32", Integer, "%1::BIGINT"}},
        {"BIGINT", {"Int64", Integer, "%1"}},
        {"UTINYINT", {"Byte", Integer, "%1::BIGINT"}},
        {"USMALLINT", {"Int32", Integer, "%1::BIGINT"}},
        {"UINTEGER", {"Int64", Integer, "%1::BIGINT"}},
        {"UBIGINT", {"Decimal", Decimal, "%1::DECIMAL(38,0)"}},
        {"HUGEINT", {"Decimal", Decimal, "%1::DECIMAL(38,0)"}},
        {"FLOAT", {"Single", Double, "%1::DOUBLE"}},
        {"DOUBLE", {"Number", Double, "%1"}},
        {"VARCHAR", {"Text", Text, "%1"}},
        {"BLOB", {"Binary", Binary, "%1"}},
        {"DATE", {"Date", Date, "%1"}},
        {"TIME", timeFrom("(epoch_us(%1) * 10)")},
        {"TIME_NS", timeFrom("(epoch_ns(%1) // 100)")},
        {"INTERVAL",
         {"Duration", Duration,
          unless("year(%1) <> 0 OR month(%1) <> 0",
                 "'The interval ' || %1::VARCHAR || ' counts months, which a duration cannot hold.'",
                 "(epoch_us(%1) * 10)")}},
        {"\"NULL\"", {"Any", Null, "NULL::BOOLEAN"}},
    };
    if (plain.contains(type)) {
        return plain[type];
    }
    if (type.endsWith(']') || type.startsWith("STRUCT") || type.startsWith("MAP")) {
        return {type.endsWith(']') ? "List" : "Record", Text, "to_json(%1)::VARCHAR"};
    }
    if (type.startsWith("DECIMAL")) {
        const int scale = type.section(',', 1).chopped(1).toInt();
        const int precision = type.section('(', 1).section(',', 0, 0).toInt();
        return {decimalTypeOf(precision, scale), {Decimal, scale}, "%1::" + engine::sqlType({Decimal, scale})};
    }
    if (type == "TIMESTAMP_NS") {
        return dateTimeFrom("(epoch_ns(%1) // 100 - (epoch_ns(%1) % 100 < 0)::BIGINT + " +
                                QString::number(m::unixEpochDay * m::ticksPerDay) + ")",
                            "isinf(%1)");
    }
    // Further from the present, its ticks would overflow.
    return type.startsWith("TIMESTAMP")
               ? dateTimeFrom(plan::ticksOfTimestamp("%1"), "%1 NOT BETWEEN '20000-01-01 (BC)' AND '20000-01-01'")
               : ColumnDecoding{"Text", Text, "%1::VARCHAR"};
}

ColumnDecoding decodingOf(const QString& type, const QString& mType) {
    ColumnDecoding decoding = decodingOf(type);
    if (mType == "time" && type == "VARCHAR") {
        return {"Time", Time,
                unless(R"(NOT regexp_full_match(%1, '([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,7})?|24:00:00'))",
                       "'A column of times holds the text ' || to_json(%1) || '.'", "(epoch_ns(%1::TIME_NS) // 100)")};
    }
    if (mType == "duration" && type == "BIGINT") {
        return {"Duration", Duration, "%1"};
    }
    if (mType == "datetimezone" && decoding.proven == DateTime) {
        decoding.type = "DateTimeZone";
        decoding.finish = [](const m::Value& moment) -> m::Value { return m::DateTimeZone{moment.dateTime(), 0}; };
    }
    return decoding;
}

QString decimalTypeOf(int precision, int scale) {
    constexpr int currencyPrecision = 19;
    return scale == 4 && precision <= currencyPrecision ? "Currency" : "Decimal";
}

} // namespace millrace
