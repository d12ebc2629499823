#include "runtime/connectors/delta/types.h"

#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/duckdb/engine_types.h"

#include <QRegularExpression>

namespace millrace::delta {

using enum m::PhysicalType;

std::optional<TypeMapping> mappingOf(const QString& deltaType) {
    static const QRegularExpression decimal(R"(^decimal\((\d\d?), ?(\d\d?)\)$)");
    static const QHash<QString, TypeMapping> plain = {
        {"boolean", {"Logical.Type", Logical, "BOOLEAN"}},
        {"byte", {"Int8.Type", Integer, "TINYINT", "%1::TINYINT"}},
        {"short", {"Int16.Type", Integer, "SMALLINT", "%1::SMALLINT"}},
        {"integer", {"Int32.Type", Integer, "INTEGER", "%1::INTEGER"}},
        {"long", {"Int64.Type", Integer, "BIGINT"}},
        // The engine's dictionary of a column would store each zero with the sign of the first. Adding makes -0 a 0.
        {"float", {"Single.Type", Double, "FLOAT", "(%1::FLOAT + 0::FLOAT)"}},
        {"double", {"Number.Type", Double, "DOUBLE", "(%1 + 0::DOUBLE)"}},
        {"string", {"Text.Type", Text, "VARCHAR"}},
        {"binary", {"Binary.Type", Binary, "BLOB"}},
        {"date", {"Date.Type", Date, "DATE"}},
        {"timestamp",
         {"DateTime.Type", DateTime, "TIMESTAMP", "make_timestamptz(" + plan::microsecondsOfTicks("%1") + ")"}},
    };
    if (const auto match = decimal.match(deltaType); match.hasMatch()) {
        const int scale = match.captured(2).toInt();
        return TypeMapping{decimalTypeOf(match.captured(1).toInt(), scale) + ".Type",
                           {Decimal, scale},
                           deltaType,
                           "%1::" + deltaType,
                           match.captured(1).toInt()};
    }
    return plain.contains(deltaType) ? std::optional(plain[deltaType]) : std::nullopt;
}

std::optional<TypeMapping> mappingOf(const Field& field) {
    static const QString timeText =
        "(printf('%02d:%02d:%02d', %1 // 36000000000, %1 // 600000000 % 60, %1 // 10000000 % 60) || "
        "rtrim(rtrim(printf('.%07d', %1 % 10000000), '0'), '.'))";
    static const QHash<QString, TypeMapping> marked = {
        {"time", {"Time.Type", Time, "VARCHAR", timeText}},
        {"duration", {"Duration.Type", Duration, "BIGINT"}},
        {"datetimezone", {"DateTimeZone.Type", DateTime, "TIMESTAMP", mappingOf("timestamp").value().sql}},
    };
    return field.mType.isEmpty() ? mappingOf(field.type) : marked[field.mType];
}

QString mTypeFor(const m::Column& column) {
    const m::Kind declared = column.type.type().kind;
    const m::Kind kind = declared > m::Kind::Null ? declared : column.proven.kind();
    const bool lacking = kind == m::Kind::Time || kind == m::Kind::Duration || kind == m::Kind::DateTimeZone;
    return lacking ? m::kindName(kind).toLower() : QString();
}

std::optional<QString> typeFor(const m::Column& column) {
    const m::Type& type = column.type.type();
    const bool declared = type.kind > m::Kind::Null;
    const bool exact = column.proven.physical == Decimal;
    switch (declared ? type.kind : column.proven.kind()) {
    case m::Kind::Number:
        if (type.claim == "Currency.Type") {
            return "decimal(19,4)";
        }
        if (type.claim == "Decimal.Type" || (!declared && exact)) {
            return QString("decimal(38,%1)").arg(exact ? column.proven.scale : 18);
        }
        return type.claim.startsWith("Int") || type.claim == "Byte.Type" || (!declared && column.proven == Integer)
                   ? "long"
                   : "double";
    case m::Kind::Logical:
        return "boolean";
    case m::Kind::Null:
    case m::Kind::Text:
    case m::Kind::Time:
        return "string";
    case m::Kind::Date:
        return "date";
    case m::Kind::DateTime:
    case m::Kind::DateTimeZone:
        return "timestamp";
    case m::Kind::Duration:
        return "long";
    case m::Kind::Binary:
        return "binary";
    default:
        return std::nullopt;
    }
}

} // namespace millrace::delta
