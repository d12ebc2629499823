#include "runtime/query/duckdb/sql_dialect.h"

#include "model/overloaded.h"
#include "runtime/query/duckdb/cells.h"
#include "runtime/query/plan/converter.h"
#include "runtime/values/list.h"

namespace millrace::plan {
namespace {

using Op = syntax::BinaryOperator;
using Pattern = std::optional<QString>;
using enum PhysicalType;

bool mayBeNaN(const Scalar& operand) {
    const m::Value* known = knownValue(operand);
    return operand.proven == Double && (!known || std::isnan(known->real()));
}

/// Every order of text agrees on how any text compares with ASCII.
bool isAscii(const Scalar& operand) {
    const m::Value* known = knownValue(operand);
    return known && std::ranges::all_of(known->text(), [](QChar c) { return c.unicode() < 0x80; });
}

} // namespace

/// Both operands in a form that the engine compares as M does, NaN aside.
std::optional<std::pair<QString, QString>> SqlDialect::comparable(Proven left, Proven right) const {
    constexpr int widestScaleBesideInteger = 18;
    if (left.isNumber() && right.isNumber() && (left == Double || right == Double)) {
        return std::pair(asDouble("{0}", left), asDouble("{1}", right));
    }
    const bool exact = left.isNumber() && right.isNumber() && (left == Integer || right == Integer) &&
                       std::max(left.scale, right.scale) <= widestScaleBesideInteger;
    return exact || (left == right && left != Opaque) ? std::optional(std::pair<QString, QString>("{0}", "{1}"))
                                                      : std::nullopt;
}

Pattern SqlDialect::equality(const Scalar& left, const Scalar& right) const {
    const bool typed = left.proven != Opaque && right.proven != Opaque;
    if (left.proven == Null || right.proven == Null || (typed && left.proven.kind() != right.proven.kind())) {
        return "({0} IS NULL AND {1} IS NULL)";
    }
    const auto sides = comparable(left.proven, right.proven);
    if (!sides) {
        return std::nullopt;
    }
    const QString same = sides->first + " IS NOT DISTINCT FROM " + sides->second;
    return mayBeNaN(left) && mayBeNaN(right) ? "(" + same + " AND isnan({0}) IS NOT TRUE)" : "(" + same + ")";
}

Pattern SqlDialect::relation(Op op, const Scalar& left, const Scalar& right) const {
    if (left.proven == Null || right.proven == Null) {
        return nullOf(Logical);
    }
    const auto sides = comparable(left.proven, right.proven);
    if (!sides) {
        return std::nullopt;
    }
    const QString symbol = " " + syntax::spelling(op) + " ";
    if (left.proven == Text && !isAscii(left) && !isAscii(right)) {
        return "(" + textOrder("{0}") + symbol + textOrder("{1}") + ")";
    }
    // To the engine NaN is the greatest number, so it errs only when that is on the greater side.
    const bool leftIsGreater = op == Op::Greater || op == Op::GreaterOrEqual;
    const QString test = sides->first + symbol + sides->second;
    if (!mayBeNaN(leftIsGreater ? left : right)) {
        return "(" + test + ")";
    }
    return "(" + test +
           (leftIsGreater ? " AND (NOT isnan({0}) OR {1} IS NULL))" : " AND (NOT isnan({1}) OR {0} IS NULL))");
}

Pattern SqlDialect::binary(Op op, const Scalar& left, const Scalar& right) const {
    switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide:
        if (left.proven.isNumber() && right.proven.isNumber()) {
            const QString first = asDouble("{0}", left.proven);
            const QString second = asDouble("{1}", right.proven);
            return op == Op::Divide ? quotient(first, second)
                                    : "(" + first + " " + syntax::spelling(op) + " " + second + ")";
        }
        if (op == Op::Subtract && left.proven == right.proven && (left.proven == Date || left.proven == DateTime)) {
            return left.proven == Date ? "(" + daysBetween() + " * " + QString::number(m::ticksPerDay) + ")"
                                       : "({0} - {1})";
        }
        return std::nullopt;
    case Op::Combine:
        return left.proven == Text && right.proven == Text ? Pattern("({0} || {1})") : std::nullopt;
    case Op::Equal:
        return equality(left, right);
    case Op::NotEqual: {
        const Pattern same = equality(left, right);
        return same ? Pattern("(NOT " + *same + ")") : std::nullopt;
    }
    case Op::Less:
    case Op::LessOrEqual:
    case Op::Greater:
    case Op::GreaterOrEqual:
        return relation(op, left, right);
    default:
        return std::nullopt;
    }
}

Pattern SqlDialect::conversion(m::Target target, Proven from, Proven to) const {
    using m::Target;
    const bool narrows = to.isNumber() && target != Target::Number && target != Target::Int64;
    if (target == Target::Any || (from == to && from != Opaque && !narrows)) {
        return "{0}";
    }
    if (from == Null) {
        return nullOf(to);
    }
    if (target == Target::Number && from.isNumber()) {
        return asDouble("{0}", from);
    }
    if (target == Target::Text && from == Integer) {
        return function(m::SqlForm::TextOf, {plan::cell(0, from)});
    }
    return target == Target::Date ? function(m::SqlForm::DateOf, {plan::cell(0, from)}) : std::nullopt;
}

Pattern SqlDialect::called(const Scalar& scalar, const m::Value& callee) const {
    const auto& operands = scalar.operands;
    if (operands.empty()) {
        return std::nullopt;
    }
    const Proven first = operands[0]->proven;
    if (const auto* converter = dynamic_cast<const Converter*>(&callee.function())) {
        const bool mustCheck = converter->isLossless && first != scalar.proven && first != Null;
        return mustCheck ? std::nullopt : conversion(converter->target, first, scalar.proven);
    }
    return m::sqlFormOf(callee) == m::SqlForm::IsIn ? membership(operands) : function(m::sqlFormOf(callee), operands);
}

/// Of a short constant list, whose items are of the value's own type.
Pattern SqlDialect::membership(const std::vector<ScalarPtr>& operands) const {
    constexpr std::int64_t longest = 64;
    const m::Value* list = operands.size() == 2 && operands[0]->items ? knownValue(*operands[0]) : nullptr;
    const Proven type = operands.back()->proven;
    if (list == nullptr || !list->list().isIndexed() || list->list().count() > longest ||
        (type != Text && type != Integer && type != Date)) {
        return std::nullopt;
    }
    QStringList items;
    bool hasNull = false;
    for (const m::Lazy& item : list->list().items()) {
        const bool isAlike =
            !item.error() &&
            (item.get().isNull() || (type == Integer ? passesAsDouble(item.get()) : item.get().is(type.kind())));
        const Pattern sql = isAlike ? literal(item.get(), type) : std::nullopt;
        if (!sql || sql->contains('{')) {
            return std::nullopt;
        }
        hasNull = hasNull || item.get().isNull();
        items << (item.get().isNull() ? QStringList() : QStringList(*sql));
    }
    return items.isEmpty() ? std::nullopt
                           : Pattern("coalesce({1} IN (" + items.join(", ") + "), " + (hasNull ? "true)" : "false)"));
}

Pattern SqlDialect::literal(const m::Value& value, Proven type) const {
    if (value.isNull()) {
        return nullOf(type);
    }
    if (!value.isScalar() || (type != Opaque && value.kind() != type.kind())) {
        return std::nullopt;
    }
    const auto typed = [&](const QString& digits) { return cast("'" + digits + "'", type); };
    switch (type.physical) {
    case Opaque:
        return bytes(encode(value));
    case Logical:
        return value.logical() ? "true" : "false";
    case Double:
        return typed(value.real() == 0 && std::signbit(value.real()) ? "-0.0" : m::Number(value.real()).toString());
    case Integer:
    case Decimal:
        return storedDigits(value.number(), type)
                   ? Pattern(typed(m::Number::decimal(*storedDigits(value.number(), type), type.scale).toString()))
                   : std::nullopt;
    case Text:
        return text(value.text());
    case Date:
        return typed(QDate(1, 1, 1).addDays(value.date().days).toString(Qt::ISODate));
    default:
        return typed(QString::number(value.ticks()));
    }
}

Pattern SqlDialect::pattern(const Scalar& scalar) const {
    const auto& operands = scalar.operands;
    return std::visit(Overloaded{
                          [&](Scalar::Binary operation) { return binary(operation.op, *operands[0], *operands[1]); },
                          [&](const Scalar::Call& callee) { return called(scalar, callee.function); },
                          [](const Scalar::Sql& sql) { return Pattern(sql.form); },
                          [&](Scalar::Unary operation) -> Pattern {
                              const Proven type = operands[0]->proven;
                              if (operation.op == syntax::UnaryOperator::Not && type == Logical) {
                                  return "(NOT {0})";
                              }
                              const bool negates = operation.op == syntax::UnaryOperator::Minus && type.isNumber();
                              return negates ? Pattern("(-" + asDouble("{0}", type) + ")") : std::nullopt;
                          },
                          [](const auto&) { return Pattern(); },
                      },
                      scalar.node);
}

QString SqlDialect::aggregate(Scalar::Aggregate aggregate, const QString& value, Proven type) const {
    using enum Scalar::Aggregate;
    switch (aggregate) {
    case Count:
        return "count(*)";
    case CountValues:
        return "count(" + value + ")";
    case CountDistinctValues:
        return "count(DISTINCT " + value + ")";
    case CountDistinct:
        return "(count(DISTINCT " + value + ") + " + cast("(count(" + value + ") < count(*))", Integer) + ")";
    case Sum:
        return "sum(" + asDouble(value, type) + ")";
    case DecimalSum:
        return exactSum(value, type);
    case Average:
        return "avg(" + asDouble(value, type) + ")";
    // In the rest, negating moves NaN from the engine's end of the order to M's.
    case Median: {
        const auto [first, second] = middleValues("-" + value);
        return QString("coalesce((0 - %1 - %2) / 2, 0 - %1)").arg(first, second);
    }
    default:
        const QString extreme = (aggregate == Min) == (type != Double) ? "min" : "max";
        return type == Text ? pickKnown(value, textOrder(value), aggregate == Max)
                            : QString(type == Double ? "(0 - %1(-%2))" : "%1(%2)").arg(extreme, value);
    }
}

QString asKey(const QString& value, Proven type) {
    return type == Double ? "(" + value + " + 0)" : value;
}

QString orderBy(const std::vector<OrderKey>& order) {
    QStringList keys;
    for (const auto& [column, descending] : order) {
        keys << column + (descending ? " DESC NULLS LAST" : " NULLS FIRST");
    }
    return "ORDER BY " + keys.join(", ");
}

std::optional<std::int64_t> countAt(const std::vector<ScalarPtr>& operands, size_t position, std::int64_t most) {
    const m::Value* known = position < operands.size() ? knownValue(*operands[position]) : nullptr;
    const std::optional<std::int64_t> count =
        known && known->is(m::Kind::Number) ? known->number().toInteger() : std::nullopt;
    return count >= 0 && count <= most ? count : std::nullopt;
}

std::optional<QString> textAt(const std::vector<ScalarPtr>& operands, size_t position) {
    const m::Value* known = position < operands.size() ? knownValue(*operands[position]) : nullptr;
    return known && known->is(m::Kind::Text) && known->text().isValidUtf16() ? std::optional(known->text())
                                                                             : std::nullopt;
}

} // namespace millrace::plan
