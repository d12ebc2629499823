#include "runtime/query/plan/scalar.h"

#include "model/overloaded.h"
#include "runtime/query/plan/results.h"
#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

#include <QVarLengthArray>

namespace millrace::plan {

ScalarPtr makeScalar(Scalar::Node node, std::vector<ScalarPtr> operands) {
    constexpr int saturated = 1'000'000;
    Scalar scalar{std::move(node), std::move(operands), {}, m::currentSite};
    for (const ScalarPtr& operand : scalar.operands) {
        scalar.size = std::min(scalar.size + operand->size, saturated);
    }
    scalar.proven = provenResult(scalar);
    return std::make_shared<const Scalar>(std::move(scalar));
}

ScalarPtr constant(m::Lazy value) {
    return makeScalar(Scalar::Constant{std::move(value)});
}

ScalarPtr cell(int column, Proven proven) {
    return std::make_shared<const Scalar>(Scalar{Scalar::Cell{column}, {}, proven, m::currentSite});
}

ScalarPtr call(m::Value function, std::vector<ScalarPtr> arguments) {
    return makeScalar(Scalar::Call{std::move(function)}, std::move(arguments));
}

ScalarPtr each(m::Value function) {
    return call(std::move(function), {makeScalar(Scalar::Whole{})});
}

ScalarPtr recast(ScalarPtr operand, Proven proven) {
    if (operand->proven == proven) {
        return operand;
    }
    return std::make_shared<const Scalar>(Scalar{Scalar::Sequence{}, {std::move(operand)}, proven, m::currentSite});
}

ScalarPtr replaceLeaves(const ScalarPtr& scalar, const std::function<ScalarPtr(const Scalar&)>& replace) {
    std::unordered_map<const Scalar*, ScalarPtr> done;
    const std::function<ScalarPtr(const ScalarPtr&)> visit = [&](const ScalarPtr& each) {
        ScalarPtr& result = done[each.get()];
        if (!result && each->operands.empty()) {
            const ScalarPtr replacement = replace(*each);
            result = replacement ? replacement : each;
        } else if (!result) {
            std::vector<ScalarPtr> operands;
            std::ranges::transform(each->operands, std::back_inserter(operands), visit);
            const m::SiteScope site(each->site);
            result = makeScalar(each->node, std::move(operands));
        }
        return result;
    };
    return visit(scalar);
}

const m::Value* knownValue(const Scalar& scalar) {
    const auto* known = scalar.as<Scalar::Constant>();
    return known && !known->value.error() ? &known->value.get() : nullptr;
}

m::Value interpret(const Scalar& scalar, std::span<const m::Lazy> cells, const m::Value& whole) {
    using m::Value;
    const auto operand = [&](size_t position) {
        Value value = interpret(*scalar.operands[position], cells, whole);
        m::currentSite = scalar.site;
        return value;
    };
    const auto attempt = [&](size_t position) -> m::Lazy {
        try {
            return operand(position);
        } catch (const m::Error& error) {
            return m::Lazy::failed(error);
        }
    };
    const size_t count = scalar.operands.size();
    m::currentSite = scalar.site;
    return std::visit(
        Overloaded{
            [&](const Scalar::Constant& known) { return known.value.get(); },
            [&](Scalar::Cell read) { return cells[read.column].get(); },
            [&](Scalar::Whole) { return whole; },
            [&](const Scalar::Call& callee) {
                QVarLengthArray<Value, 4> arguments;
                for (size_t i = 0; i < count; ++i) {
                    arguments.push_back(operand(i));
                }
                return callee.function.function().invoke(m::Arguments(arguments.data(), count));
            },
            [&](Scalar::Unary unary) { return m::apply(unary.op, operand(0)); },
            [&](Scalar::Binary binary) {
                const Value left = operand(0);
                if (!m::isShortCircuit(binary.op)) {
                    return m::apply(binary.op, left, operand(1));
                }
                return m::leftDecides(binary.op, left) ? left : m::applyWithRight(binary.op, left, operand(1));
            },
            [&](Scalar::Assert assertion) -> Value { return m::assertType(operand(0), assertion.type); },
            [&](Scalar::If) { return operand(operand(0).logical() ? 1 : 2); },
            [&](Scalar::Try) {
                const m::Lazy first = attempt(0);
                return first.error() ? operand(1) : first.get();
            },
            [&](Scalar::Sequence) {
                for (size_t i = 0; i + 1 < count; ++i) {
                    operand(i);
                }
                return operand(count - 1);
            },
            [&](Scalar::ListOf) {
                std::vector<m::Lazy> items;
                items.reserve(count);
                for (size_t i = 0; i < count; ++i) {
                    items.push_back(attempt(i));
                }
                return m::makeList(std::move(items));
            },
            [](Scalar::Aggregate) -> Value { throw std::logic_error("An aggregate has only a folded form"); },
            [](const Scalar::Sql&) -> Value { throw std::logic_error("Only the engine runs SQL"); },
        },
        scalar.node);
}

} // namespace millrace::plan
