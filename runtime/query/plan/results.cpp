#include "runtime/query/plan/results.h"

#include "model/overloaded.h"
#include "runtime/query/plan/converter.h"

namespace millrace::plan {
namespace {

using Op = syntax::BinaryOperator;
using enum PhysicalType;

constexpr int currencyScale = 4;

/// What holds each of several alternatives. A whole constant beside a double does not make the column opaque.
Proven either(std::span<const ScalarPtr> alternatives) {
    const bool real = std::ranges::any_of(alternatives, [](const auto& each) { return each->proven == Double; });
    Proven result = Null;
    for (const ScalarPtr& each : alternatives) {
        const m::Value* known = knownValue(*each);
        result = unite(result, real && known && passesAsDouble(*known) ? Double : each->proven);
    }
    return result;
}

Proven arithmetic(Op op, Proven left, Proven right) {
    const bool additive = op == Op::Add || op == Op::Subtract;
    const auto isMoment = [](Proven side) { return side == Date || side == DateTime || side == Time; };
    if (left == Null || right == Null) {
        return Null;
    }
    if (left.isNumber() && (right.isNumber() || additive || op == Op::Divide)) {
        return Double;
    }
    if (additive && right.isNumber()) {
        return Double;
    }
    if (additive && right == Duration && (isMoment(left) || left == Duration)) {
        return left;
    }
    if (op == Op::Subtract && left == right && isMoment(left)) {
        return Duration;
    }
    return op == Op::Divide && left == Duration && right == Duration ? Double : Opaque;
}

Proven binary(Op op, const std::vector<ScalarPtr>& operands) {
    const Proven left = operands[0]->proven;
    const Proven right = operands[1]->proven;
    switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Divide:
        return arithmetic(op, left, right);
    case Op::Combine:
        return left == Text || right == Text ? Text : left == Date && right == Time ? DateTime : Opaque;
    case Op::Coalesce:
        return either(operands);
    case Op::Meta:
        return Opaque;
    default:
        return Logical;
    }
}

/// Whether a `precision` argument is sure to be null or Precision.Double.
bool isDoublePrecision(const Scalar& precision) {
    const m::Value* known = knownValue(precision);
    return known && (known->isNull() || (known->is(m::Kind::Number) && known->real() == 0));
}

Proven declaredResult(m::ResultType result, Proven first, const std::vector<ScalarPtr>& arguments) {
    switch (result) {
    case m::ResultType::Integer:
        return Integer;
    case m::ResultType::Double:
        return Double;
    case m::ResultType::Currency:
        return {Decimal, currencyScale};
    case m::ResultType::SameIfDouble:
        return first == Double ? first : Opaque;
    case m::ResultType::IntegerIfExact:
        return first == Double || first == Opaque ? Double : Integer;
    case m::ResultType::SameIfDoublePrecision:
        return first == Double && (arguments.size() < 3 || isDoublePrecision(*arguments[2])) ? first : Opaque;
    case m::ResultType::SameIfMoment:
        return first == Date || first == DateTime ? first : Opaque;
    default:
        return Opaque;
    }
}

Proven called(const m::Value& callee, const std::vector<ScalarPtr>& arguments) {
    if (!callee.is(m::Kind::Function) || !callee.function().isPure()) {
        return Opaque;
    }
    const Proven first = arguments.empty() ? Proven() : arguments[0]->proven;
    if (const auto* converter = dynamic_cast<const Converter*>(&callee.function())) {
        return converter->target == m::Target::Any ? first : converter->result();
    }
    const Proven declared = Proven::of(callee.function().signature().result.primitive);
    return declared == Opaque ? declaredResult(callee.function().traits().result, first, arguments) : declared;
}

Proven aggregated(Scalar::Aggregate aggregate, const std::vector<ScalarPtr>& operands) {
    using enum Scalar::Aggregate;
    if (aggregate == Min || aggregate == Max || aggregate == DecimalSum) {
        return operands[0]->proven;
    }
    if (aggregate == Median) {
        // Of exact numbers it is one of them, or else a double between two.
        return operands[0]->proven == Double ? Double : Opaque;
    }
    return aggregate == Sum || aggregate == Average ? Double : Integer;
}

} // namespace

const m::Signature& Converter::signature() const {
    static const m::Signature one = m::Signature::of({"value"});
    return one;
}

Proven Converter::result() const {
    using m::Target;
    static const std::map<Target, Proven> results = {
        {Target::Text, Text},         {Target::Logical, Logical},   {Target::Number, Double},
        {Target::Percentage, Double}, {Target::Single, Double},     {Target::Currency, {Decimal, currencyScale}},
        {Target::Byte, Integer},      {Target::Int8, Integer},      {Target::Int16, Integer},
        {Target::Int32, Integer},     {Target::Int64, Integer},     {Target::Date, Date},
        {Target::Time, Time},         {Target::DateTime, DateTime}, {Target::Duration, Duration},
        {Target::Binary, Binary}};
    const auto found = results.find(target);
    return found == results.end() ? Proven() : found->second;
}

Proven provenResult(const Scalar& scalar) {
    const std::vector<ScalarPtr>& operands = scalar.operands;
    return std::visit(
        Overloaded{
            [&](const Scalar::Constant& known) { return known.value.error() ? Null : Proven::of(known.value.get()); },
            [&](const Scalar::Call& callee) { return called(callee.function, operands); },
            [&](Scalar::Unary unary) -> Proven {
                const Proven operand = operands[0]->proven;
                if (unary.op == syntax::UnaryOperator::Not) {
                    return Logical;
                }
                return unary.op == syntax::UnaryOperator::Minus && operand.isNumber() ? Double : operand;
            },
            [&](Scalar::Binary operation) { return binary(operation.op, operands); },
            [&](Scalar::Assert assertion) {
                const Proven asserted = Proven::of(assertion.type.primitive);
                return asserted == Opaque || asserted == Binary ? operands[0]->proven : asserted;
            },
            [&](Scalar::If) { return either(std::span(operands).subspan(1)); },
            [&](Scalar::Try) { return either(operands); },
            [&](Scalar::Sequence) { return operands.back()->proven; },
            [&](Scalar::Aggregate aggregate) { return aggregated(aggregate, operands); },
            [](const Scalar::Sql& sql) { return sql.result; },
            [](const auto&) { return Proven(); },
        },
        scalar.node);
}

} // namespace millrace::plan
