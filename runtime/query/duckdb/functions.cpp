#include "runtime/query/duckdb/functions.h"

#include "runtime/query/duckdb/dialect.h"
#include "runtime/query/engine/statement.h"
#include "runtime/values/context/context.h"
#include "runtime/values/text/culture.h"
#include "runtime/values/text/icu.h"

namespace millrace::plan {
namespace {

using Pattern = std::optional<QString>;
using Operands = std::vector<ScalarPtr>;
using enum PhysicalType;
using enum m::SqlForm;

/// For a function that never fails, but that SQL gets right only where the condition holds.
QString where(const QString& condition, const QString& sql) {
    return "CASE WHEN (" + condition + ") IS NOT FALSE THEN " + sql + " ELSE {kernel} END";
}

/// M counts UTF-16 units, and changes case by culture.
QString whereAscii(const QString& sql) {
    return where("strlen({0}) = length({0})", sql);
}

Pattern ofText(m::SqlForm form, const Operands& operands) {
    const size_t count = operands.size();
    const auto size = [&](size_t position) { return QString::number(*countAt(operands, position)); };
    const bool hasPart = count == 2 && !textAt(operands, 1).value_or(QString()).isEmpty();
    const bool hasSize = count == 2 && countAt(operands, 1);
    const auto when = [](bool holds, const auto& sql) { return holds ? Pattern(sql()) : std::nullopt; };
    switch (form) {
    case Contains:
    case StartsWith:
    case EndsWith:
        return when(count == 2 && textAt(operands, 1), [&] {
            return QString("%1({0}, {1})")
                .arg(form == Contains     ? "contains"
                     : form == StartsWith ? "starts_with"
                                          : "suffix");
        });
    case Before:
        return when(hasPart,
                    [] { return "CASE WHEN contains({0}, {1}) THEN left({0}, strpos({0}, {1}) - 1) ELSE {0} END"; });
    case After:
        return when(hasPart, [] {
            return "CASE WHEN contains({0}, {1}) THEN substr({0}, strpos({0}, {1}) + length({1})) ELSE left({0}, 0) "
                   "END";
        });
    case Replace:
        return when(count == 3 && !textAt(operands, 1).value_or(QString()).isEmpty() && textAt(operands, 2),
                    [] { return "replace({0}, {1}, {2})"; });
    case Length:
        return when(count == 1, [] { return whereAscii("strlen({0})"); });
    case Upper:
    case Lower:
        return when(count == 1 && text::toUpper("i", m::currentCulture()) == u"I" &&
                        text::toLower("I", m::currentCulture()) == u"i",
                    [&] { return whereAscii(form == Upper ? "upper({0})" : "lower({0})"); });
    case Start:
    case End:
        return when(hasSize,
                    [&] { return whereAscii((form == Start ? "left({0}, " : "right({0}, ") + size(1) + ")"); });
    case Middle:
        return when(countAt(operands, 1) && (count == 2 || (count == 3 && countAt(operands, 2))), [&] {
            return whereAscii("substr({0}, " + size(1) + " + 1" + (count == 3 ? ", " + size(2) : QString()) + ")");
        });
    case PadStart:
        return when(count == 3 && countAt(operands, 1) && textAt(operands, 2).value_or(QString()).size() == 1,
                    [&] { return whereAscii("lpad({0}, greatest(strlen({0}), " + size(1) + ")::INTEGER, {2})"); });
    case TextOf:
        return when(count == 1, [] { return "{0}"; });
    default:
        return std::nullopt;
    }
}

Pattern ofMoment(m::SqlForm form, const Operands& operands) {
    static const QHash<m::SqlForm, QString> parts = {{DateOf, "%1"},           {Year, "year(%1)"},
                                                     {Quarter, "quarter(%1)"}, {Month, "month(%1)"},
                                                     {Day, "day(%1)"},         {DayOfYear, "dayofyear(%1)"}};
    static const QHash<m::SqlForm, QString> ofDates = {{StartOfMonth, "({0} - (day({0}) - 1)::INTEGER)"},
                                                       {StartOfQuarter, "date_trunc('quarter', {0})::DATE"},
                                                       {StartOfYear, "({0} - (dayofyear({0}) - 1)::INTEGER)"},
                                                       {EndOfMonth, "last_day({0})"}};
    const Proven type = operands[0]->proven;
    const QString date =
        type == Date ? "{0}" : QString("(DATE '0001-01-01' + ({0} // %1)::INTEGER)").arg(m::ticksPerDay);
    if (form == DayOfWeek && type != Time &&
        (operands.size() == 1 || (operands.size() == 2 && countAt(operands, 1, 6)))) {
        const std::int64_t first = countAt(operands, 1).value_or(m::currentCulture().dates().firstDayOfWeek);
        return "((dayofweek(" + date + ") + " + QString::number(7 - first) + ") % 7)";
    }
    if (operands.size() > 1) {
        return std::nullopt;
    }
    if (type != Date && (form == Hour || form == Minute)) {
        return QString("({0} % %1 // %2)")
            .arg(form == Hour ? m::ticksPerDay : m::ticksPerHour)
            .arg(form == Hour ? m::ticksPerHour : m::ticksPerMinute);
    }
    return type != Time && parts.contains(form)     ? Pattern(parts[form].arg(date))
           : type == Date && ofDates.contains(form) ? Pattern(ofDates[form])
                                                    : std::nullopt;
}

/// Adding 0 makes 0 of -0, as the row-wise forms do.
Pattern ofNumber(m::SqlForm form, const Operands& operands) {
    const Proven type = operands[0]->proven;
    const QString number = asDouble("{0}", type);
    if (form == Bucket) {
        return QString("CASE WHEN ") + (type == Double ? "NOT isnan({0})" : "{0} IS NOT NULL") +
               " THEN least(greatest(floor(({0}::DOUBLE - {1}) * {3} / {2}), 0), {3} - 1) ELSE {4} END";
    }
    if (const auto divisor = countAt(operands, 1);
        divisor > 0 && operands.size() == 2 && (form == Remainder || form == Quotient)) {
        const QString by = QString::number(*divisor) + "::DOUBLE";
        return form == Quotient  ? "(trunc(" + number + " / " + by + ") + 0)"
               : type == Integer ? where("{0} BETWEEN -9007199254740992 AND 9007199254740992",
                                         "({0} % " + QString::number(*divisor) + ")::DOUBLE")
                                 : "(" + number + " % " + by + " + 0)";
    }
    if (const auto decimals = operands.size() == 1 ? 0 : countAt(operands, 1, 15);
        form == Round && type == Double && decimals && operands.size() <= 2) {
        // A double of this size has no fraction, so adding it rounds, with ties to even.
        const QString unit = "1e" + QString::number(*decimals) + "::DOUBLE";
        return where("abs({0} * " + unit + ") < 1e15",
                     "(({0} * " + unit + " + 6755399441055744::DOUBLE) - 6755399441055744::DOUBLE) / " + unit);
    }
    if (operands.size() > 1) {
        return std::nullopt;
    }
    if (form == SquareRoot) {
        return "CASE WHEN " + number + " < 0 THEN 'NaN'::DOUBLE ELSE sqrt(" + number + ") END";
    }
    if (form == TextOf && type == Integer) {
        return where("{0} BETWEEN 0 AND 999999999999999", "{0}::VARCHAR");
    }
    static const QHash<m::SqlForm, QString> ofDoubles = {
        {Abs, "abs({0})"}, {Floor, "(floor({0}) + 0)"}, {Ceiling, "(ceil({0}) + 0)"}};
    return type == Double && ofDoubles.contains(form) ? Pattern(ofDoubles[form]) : std::nullopt;
}

} // namespace

Pattern functionPattern(m::SqlForm form, const Operands& operands) {
    const Proven first = operands[0]->proven;

    if (first == Duration && operands.size() == 1 && form == WholeDays) {
        return QString("({0} // %1)").arg(m::ticksPerDay);
    }
    return first == Text                                         ? ofText(form, operands)
           : first == Date || first == DateTime || first == Time ? ofMoment(form, operands)
           : first.isNumber()                                    ? ofNumber(form, operands)
                                                                 : std::nullopt;
}

} // namespace millrace::plan
