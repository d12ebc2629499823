#include "runtime/query/spark/dialect.h"

#include "runtime/query/engine/statement.h"
#include "runtime/query/spark/refusal.h"
#include "runtime/values/context/context.h"
#include "runtime/values/error.h"
#include "runtime/values/text/culture.h"

#include <QRegularExpression>

namespace millrace::spark {
namespace {

using enum m::PhysicalType;
using enum m::SqlForm;
using m::Proven;
using Operands = std::vector<plan::ScalarPtr>;
using Pattern = std::optional<QString>;
using plan::OrderKey;

constexpr m::Ticks unixEpoch = m::unixEpochDay * m::ticksPerDay;

QString whole(const QString& value) {
    return "CAST(" + value + " AS BIGINT)";
}

Pattern ofText(m::SqlForm form, const Operands& operands) {
    const size_t count = operands.size();
    const std::optional<QString> part = plan::textAt(operands, 1);
    const bool hasPart = !part.value_or(QString()).isEmpty();
    const auto when = [](bool holds, const char* sql) { return holds ? Pattern(sql) : std::nullopt; };
    switch (form) {
    case Contains:
        return when(count == 2 && part, "contains({0}, {1})");
    case StartsWith:
        return when(count == 2 && part, "startswith({0}, {1})");
    case EndsWith:
        return when(count == 2 && part, "endswith({0}, {1})");
    case Before:
        return when(count == 2 && hasPart, "substring_index({0}, {1}, 1)");
    case After:
        return when(
            count == 2 && hasPart,
            "CASE WHEN contains({0}, {1}) THEN substr({0}, instr({0}, {1}) + length({1})) ELSE left({0}, 0) END");
    case Replace:
        return when(count == 3 && hasPart && plan::textAt(operands, 2), "replace({0}, {1}, {2})");
    case Length:
        return when(count == 1, "(length(encode({0}, 'UTF-16BE')) div 2)");
    case TextOf:
        return when(count == 1, "{0}");
    default:
        return std::nullopt;
    }
}

Pattern ofMoment(m::SqlForm form, const Operands& operands) {
    static const QHash<m::SqlForm, QString> parts = {
        {Year, "year"}, {Quarter, "quarter"}, {Month, "month"}, {Day, "day"}, {DayOfYear, "dayofyear"}};
    static const QHash<m::SqlForm, QString> ofDates = {{StartOfMonth, "trunc({0}, 'MONTH')"},
                                                       {StartOfQuarter, "trunc({0}, 'QUARTER')"},
                                                       {StartOfYear, "trunc({0}, 'YEAR')"},
                                                       {EndOfMonth, "last_day({0})"}};
    const Proven type = operands[0]->proven;
    const QString date =
        type == Date
            ? "{0}"
            : QString("date_from_unix_date(CAST({0} div %1 AS INT) - %2)").arg(m::ticksPerDay).arg(m::unixEpochDay);
    if (form == DayOfWeek && type != Time &&
        (operands.size() == 1 || (operands.size() == 2 && plan::countAt(operands, 1, 6)))) {
        const std::int64_t first = plan::countAt(operands, 1).value_or(m::currentCulture().dates().firstDayOfWeek);
        return whole("(dayofweek(" + date + ") + " + QString::number(6 - first) + ") % 7");
    }
    if (operands.size() > 1) {
        return std::nullopt;
    }
    if (type != Date && (form == Hour || form == Minute)) {
        return QString("({0} % %1 div %2)")
            .arg(form == Hour ? m::ticksPerDay : m::ticksPerHour)
            .arg(form == Hour ? m::ticksPerHour : m::ticksPerMinute);
    }
    if (type != Time && (form == DateOf || parts.contains(form))) {
        return form == DateOf ? date : whole(parts[form] + '(' + date + ')');
    }
    return type == Date && ofDates.contains(form) ? Pattern(ofDates[form]) : std::nullopt;
}

/// A value that ascends where this one descends. Neither is null.
QString reversed(const QString& value, Proven type) {
    switch (type.physical) {
    case Logical:
        return "(NOT " + value + ")";
    case Decimal:
        return "(-" + value + ")";
    case Date:
        return "(-unix_date(" + value + "))";
    case Text:
    case Binary:
    case Opaque: // The ending puts a text after those that start with it.
        return "concat(translate(hex(" + value + "), '0123456789ABCDEF', 'FEDCBA9876543210'), 'G')";
    default:
        return "(~" + value + ")";
    }
}

class SparkDialect final : public plan::SqlDialect {
public:
    QString cast(const QString& value, Proven type) const override {
        return "CAST(" + value + " AS " + typeName(type) + ")";
    }

    /// Quotes, backslashes and `${}` mean something in a literal, depending on the cluster's settings.
    QString text(const QString& value) const override {
        static const QRegularExpression plain(R"(\A[A-Za-z0-9 _.,:/+-]*\z)");
        if (!value.isValidUtf16()) {
            throw Refusal("It has text with half a surrogate pair, which Spark cannot hold.", m::currentSite.locate());
        }
        return value.contains(plain) ? '\'' + value + '\'' : cast(bytes(value.toUtf8()), Text);
    }

    QString bytes(const QByteArray& value) const override { return "X'" + QString::fromLatin1(value.toHex()) + '\''; }
    QString asDouble(const QString& value, Proven type) const override {
        return type == Double ? value : cast(value, Double);
    }
    QString textOrder(const QString& value) const override { return "encode(" + value + ", 'UTF-16BE')"; }

    /// Spark refuses to divide by zero. A power of it is the infinity of the right sign.
    QString quotient(const QString& dividend, const QString& divisor) const override {
        return QString("CASE WHEN %2 = 0 THEN %1 * pow(%2, -1) ELSE %1 / nullif(%2, 0) END").arg(dividend, divisor);
    }

    QString daysBetween() const override { return whole("datediff({0}, {1})"); }

    Pattern function(m::SqlForm form, const Operands& operands) const override {
        const Proven first = operands[0]->proven;
        if (first == Text) {
            return ofText(form, operands);
        }
        if (first == Date || first == DateTime || first == Time) {
            return ofMoment(form, operands);
        }
        if (first == Duration && operands.size() == 1 && form == WholeDays) {
            return QString("({0} div %1)").arg(m::ticksPerDay);
        }
        if (first.isNumber() && operands.size() == 1 && form == SquareRoot) {
            return "sqrt(" + asDouble("{0}", first) + ")";
        }
        return first == Double && operands.size() == 1 && form == Abs ? Pattern("abs({0})") : std::nullopt;
    }

    std::vector<OrderKey> sortKeys(const QString& value, Proven type, bool descending) const override {
        const QString isNull = "(" + value + " IS NULL)";
        if (type == Double) {
            return descending ? std::vector<OrderKey>{{isNull}, {"isnan(" + value + ")"}, {"(0 - " + value + ")"}}
                              : std::vector<OrderKey>{{"(NOT " + isNull + ")"},
                                                      {"(NOT isnan(" + value + "))"},
                                                      {plan::asKey(value, type)}};
        }
        const QString key = type == Text ? textOrder(value) : value;
        return descending && type != Null ? std::vector<OrderKey>{{isNull}, {reversed(key, type)}}
                                          : std::vector<OrderKey>{{key}};
    }

    /// Our own engine, which may sort a staged copy by it, puts a struct's nulls last.
    QString ordinal(const std::vector<OrderKey>& order) const override {
        QStringList values;
        for (const OrderKey& key : order) {
            values << key.column + " IS NOT NULL" << key.column;
        }
        return row(values);
    }

    QString uniformOrdinal(const QString& /*ordinal*/) const override { return {}; }

    QString pick(const QString& value, const QString& by, bool greatest) const override {
        return (greatest ? "max_by(" : "min_by(") + value + ", " + by + ")";
    }
    QString pickKnown(const QString& value, const QString& by, bool greatest) const override {
        return pick(value, by, greatest);
    }
    QString exactSum(const QString& value, Proven type) const override {
        return "sum(" + cast(value, {Decimal, type.scale}) + ")";
    }

    QString orderedList(const QString& value, const std::vector<OrderKey>& order) const override {
        return "transform(sort_array(collect_list(" + cell(ordinal(order), value) + ")), item -> item.e)";
    }

    std::pair<QString, QString> middleValues(const QString& value) const override {
        const QString at = "get(sort_array(collect_list(" + value + ")), CAST((count(" + value + ") %1) div 2 AS INT))";
        return {QString(at).replace("%1", "- 1"),
                "CASE WHEN count(" + value + ") % 2 = 0 THEN " + QString(at).replace("%1", "") + " END"};
    }

    QString lastKnown(const QString& value) const override { return "last(" + value + ", true)"; }
    QString cell(const QString& value, const QString& error) const override {
        return "named_struct('v', " + value + ", 'e', " + error + ")";
    }

    QString row(const QStringList& values) const override {
        QStringList fields;
        for (const QString& value : values) {
            fields << "'f" + QString::number(fields.size()) + "', " + value;
        }
        return "named_struct(" + fields.join(", ") + ")";
    }

    QString list(const QStringList& items) const override { return "array(" + items.join(", ") + ")"; }
    QString positionsOf(const QString& items) const override {
        return "transform(" + items + ", (item, place) -> place)";
    }

    QString unnested(const QStringList& lists, const QStringList& names) const override {
        return "inline(arrays_zip(" + lists.join(", ") + ")) AS (" + names.join(", ") + ")";
    }

    QString limit(m::Demand take, std::int64_t offset) const override {
        if ((take == m::allRows ? 0 : take) > std::numeric_limits<int>::max() - offset) {
            throw Refusal("Spark keeps or skips at most 2,147,483,647 first rows.", m::currentSite.locate());
        }
        return (take == m::allRows ? QString() : "LIMIT " + QString::number(take)) +
               (offset > 0 ? " OFFSET " + QString::number(offset) : QString());
    }

    Abilities abilities() const override { return {}; }
};

} // namespace

const plan::SqlDialect& dialect() {
    static const SparkDialect spark;
    return spark;
}

QString typeName(Proven type) {
    return type == Text ? "STRING" : type == Opaque || type == Binary ? "BINARY" : engine::sqlType(type);
}

QString storedType(const QString& engineType) {
    static const QHash<QString, QString> others = {
        {"INTEGER", "INT"},           {"UTINYINT", "SMALLINT"},
        {"USMALLINT", "INT"},         {"UINTEGER", "BIGINT"},
        {"UBIGINT", "DECIMAL(20,0)"}, {"VARCHAR", "STRING"},
        {"BLOB", "BINARY"},           {"TIMESTAMP WITH TIME ZONE", "TIMESTAMP"},
        {"TIMESTAMP_NS", "BIGINT"}};
    static const QRegularExpression same(
        R"(\A(BOOLEAN|TINYINT|SMALLINT|BIGINT|FLOAT|DOUBLE|DATE|TIMESTAMP|DECIMAL\(\d+,\d+\))\z)");
    return engineType.contains(same) ? engineType : others.value(engineType);
}

QString fromStored(const QString& column, const QString& engineType, Proven type) {
    if (engineType == "TIMESTAMP_NS") {
        return QString("((%1 - pmod(%1, 100)) div 100 + %2)").arg(column).arg(unixEpoch);
    }
    if (type == DateTime) {
        return QString("(unix_micros(%1) * 10 + %2)").arg(column).arg(unixEpoch);
    }
    // A file's bounds leave NaN out, so Spark must not skip row groups by them.
    return type == Double ? "(" + dialect().cast(column, type) + " * 1D)" : dialect().cast(column, type);
}

QString toStored(const QString& value, const QString& deltaType, const QString& mType) {
    if (mType == "time") {
        return QString("concat(lpad(%1 div 36000000000, 2, '0'), ':', lpad(%1 div 600000000 % 60, 2, '0'), ':', "
                       "lpad(%1 div 10000000 % 60, 2, '0'), "
                       "rtrim('.', rtrim('0', concat('.', lpad(%1 % 10000000, 7, '0')))))")
            .replace("%1", value);
    }
    if (deltaType == "double" || deltaType == "float") {
        return "(CAST(" + value + " AS " + deltaType + ") + 0F)"; // As on this machine, -0 is stored as 0.
    }
    return deltaType == "timestamp" ? "timestamp_micros(" + value + " div 10 - " + QString::number(unixEpoch / 10) + ")"
                                    : "CAST(" + value + " AS " + deltaType + ")";
}

} // namespace millrace::spark
