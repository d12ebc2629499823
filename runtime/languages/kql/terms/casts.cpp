#include "model/kql/moments.h"
#include "runtime/languages/kql/terms/term.h"
#include "runtime/query/duckdb/dialect.h"

namespace millrace::kql {
namespace {

using enum Type;
using Values = std::span<const m::Value>;

Term toString(const Term& term) {
    switch (term.type) {
    case Bool:
        return sql(String, "CASE {0} WHEN true THEN 'True' WHEN false THEN 'False' END", {term});
    case Real:
        return sql(String, "replace(replace(replace({0}::VARCHAR, '-nan', 'nan'), 'nan', 'NaN'), 'inf', 'Infinity')",
                   {term});
    case DateTime:
        return native(String, {term}, [](Values given) { return dateTimeText(given[0].ticks()); });
    case Timespan:
        return native(String, {term}, [](Values given) { return timespanText(given[0].ticks()); });
    case Dynamic:
        return sql(String, "json_extract_string({0}, '$')", {term});
    default:
        return sql(String, "{0}::VARCHAR", {term});
    }
}

/// The engine's own casts accept more, such as `1_000`.
Term fromString(const Term& term, Type type) {
    switch (type) {
    case Bool:
        return sql(Bool, "CASE lower(trim({0})) WHEN 'true' THEN true WHEN 'false' THEN false ELSE {1} <> 0 END",
                   {term, fromString(term, Long)});
    case Int:
        return cast(fromString(term, Long), Int);
    case Long:
        return sql(Long,
                   R"(CASE WHEN regexp_full_match({0}, '\s*([-+]?\d+|0[xX][\da-fA-F]+)\s*') )"
                   "THEN TRY_CAST({0} AS BIGINT) ELSE {1} END",
                   {term, cast(fromString(term, Real), Long)});
    case Real:
        return sql(Real, "CASE WHEN NOT contains({0}, '_') THEN TRY_CAST({0} AS DOUBLE) END", {term});
    case DateTime:
        return native(type, {term}, [](Values given) {
            const std::optional<qint64> ticks = parseDateTime(given[0].text());
            return ticks ? m::Value(m::DateTime{*ticks}) : m::Value();
        });
    case Timespan:
        return native(type, {term}, [](Values given) {
            const std::optional<qint64> ticks = parseTimespan(given[0].text());
            return ticks ? m::Value(m::Duration{*ticks}) : m::Value();
        });
    default:
        return sql(Dynamic,
                   "CASE WHEN json_valid({0}) THEN nullif(TRY(json({0}))::VARCHAR, 'null') "
                   "WHEN {0} <> '' THEN to_json({0})::VARCHAR END",
                   {term});
    }
}

Term toDecimal(const Term& term) {
    constexpr int scale = 18;
    return sql(Decimal, "TRY_CAST(replace({0}, '_', '?') AS DECIMAL(38, 18))",
               {cast(term, String), literal(Decimal, {}, scale)});
}

} // namespace

Term cast(const Term& term, Type type) {
    if (term.type == type) {
        return term;
    }
    if (type == String || type == Decimal) {
        return type == String ? toString(term) : toDecimal(term);
    }
    if (term.type == String || term.type == Dynamic) {
        return fromString(cast(term, String), type);
    }
    const QString whole = term.type == Real || term.type == Decimal ? "trunc({0})" : "{0}";
    switch (type) {
    case Bool:
        return sql(Bool, "{0} <> 0", {term});
    case Int:
        return sql(Int, "TRY_CAST(" + whole + " AS INTEGER)", {term});
    case Real:
        return sql(Real, plan::asDouble("{0}", term.scalar->proven), {term});
    case DateTime:
        return sql(type, QString("CASE WHEN {0} BETWEEN 0 AND %1 THEN {0} END").arg(lastMoment), {cast(term, Long)});
    case Dynamic:
        return boxed(term);
    default:
        return sql(type, "TRY_CAST(" + whole + " AS BIGINT)", {term});
    }
}

Term boxed(const Term& term) {
    if (term.type == DateTime || term.type == Timespan) {
        return sql(Dynamic, "to_json(nullif({0}, ''))", {toString(term)});
    }
    if (term.type == Real) {
        return sql(Dynamic, "CASE isfinite({0}) WHEN true THEN to_json({0}) WHEN false THEN to_json({1}) END",
                   {term, toString(term)});
    }
    return term.type == Dynamic ? term : sql(Dynamic, "to_json({0})", {term});
}

} // namespace millrace::kql
