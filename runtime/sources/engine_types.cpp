#include "runtime/sources/engine_types.h"

#include "runtime/engine/statement.h"
#include "runtime/m/library/library.h"
#include "runtime/plan/sql/dialect.h"

namespace millrace {

using enum plan::Storage;

plan::Column Reading::column() const {
    return {m::nullableType(m::Library::standard()[type + ".Type"]), proven};
}

QString Reading::sqlFor(int position) const {
    return QString(sql).replace("%1", "p" + QString::number(position));
}

Reading readingOf(const QString& type) {
    // Further from 1970, its ticks would overflow.
    const QString ticks = "CASE WHEN epoch_us(%1) NOT BETWEEN -800000000000000000 AND 800000000000000000 "
                          "THEN error('A timestamp lies far outside the years 1 to 9999.') ELSE " +
                          plan::ticksOfTimestamp("%1") + " END";
    static const QHash<QString, Reading> plain = {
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
        {"TIME", {"Time", Time, "(epoch_us(%1) * 10)"}},
        {"INTERVAL", {"Duration", Duration, "(epoch_us(%1) * 10)"}},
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
        return {scale == 4 ? "Currency" : "Decimal", {Decimal, scale}, "%1::" + engine::sqlType({Decimal, scale})};
    }
    if (type == "TIMESTAMP_NS") {
        return {"DateTime", DateTime,
                "(epoch_ns(%1) // 100 + " + QString::number(m::unixEpochDay * m::ticksPerDay) + ")"};
    }
    return type.startsWith("TIMESTAMP") ? Reading{"DateTime", DateTime, ticks} : Reading{"Text", Text, "%1::VARCHAR"};
}

} // namespace millrace
