#include "runtime/query/folding/portable_parts.h"

#include "runtime/query/evaluator/code_cache.h"
#include "runtime/values/context/speculation.h"

namespace millrace::plan {
namespace {

using Binding = m::PortableExpression::Binding;
using LookUp = std::function<const m::Value*(const syntax::Identifier&)>;

bool givesNested(const syntax::Expression& expression, const LookUp& lookUp, const syntax::Let* around, int depth) {
    constexpr int deepest = 40;
    const auto gives = [&](const syntax::ExpressionPtr& part, const syntax::Let* let) {
        return part && depth < deepest && givesNested(*part, lookUp, let, depth + 1);
    };
    const auto local = [&](const syntax::Identifier& name) {
        return around ? findBinding(around->variables, name.name) : nullptr;
    };
    if (const auto* let = expression.as<syntax::Let>()) {
        return gives(let->body, let);
    }
    if (const auto* name = expression.as<syntax::Identifier>()) {
        return local(*name) && gives(local(*name)->value, around);
    }
    if (const auto* choice = expression.as<syntax::If>()) {
        return gives(choice->whenTrue, around) || gives(choice->whenFalse, around);
    }
    if (const auto* attempt = expression.as<syntax::Try>()) {
        return (!attempt->otherwise && !attempt->handler) || gives(attempt->body, around);
    }
    if (const auto* inner = expression.as<syntax::Parenthesized>()) {
        return gives(inner->inner, around);
    }
    if (const auto* binary = expression.as<syntax::Binary>()) {
        return binary->op == syntax::BinaryOperator::Meta ||
               (binary->op == syntax::BinaryOperator::Combine && gives(binary->right, around));
    }
    const auto* invoke = expression.as<syntax::Invoke>();
    if (invoke == nullptr) {
        return expression.as<syntax::Record>() || expression.as<syntax::List>() || expression.as<syntax::Function>() ||
               expression.as<syntax::Projection>() || expression.as<syntax::TypeExpression>();
    }
    const auto* name = invoke->function->as<syntax::Identifier>();
    const m::Value* callee = name && !local(*name) ? lookUp(*name) : nullptr;
    if (callee == nullptr || !callee->is(m::Kind::Function)) {
        return invoke->function->as<syntax::Intrinsic>() &&
               invoke->function->as<syntax::Intrinsic>()->name == u"#table";
    }
    const m::Function& function = callee->function();
    const auto* closure = dynamic_cast<const m::Closure*>(&function);
    const auto inner = [closure](const syntax::Identifier& each) {
        const m::Lazy* found = closure->lookUp(each);
        return found != nullptr && !found->error() ? &found->get() : nullptr;
    };
    return function.signature().result.primitive > m::Kind::Text ||
           function.traits().result == m::ResultType::SomeItems ||
           (closure != nullptr && depth < deepest &&
            givesNested(*closure->source().body, inner, nullptr, depth + (deepest / 4)));
}

} // namespace

void PortablePart::bind(const m::FreeName& name, const ScalarPtr& value) {
    names_.push_back(name);
    if (const auto* known = value->as<Scalar::Constant>()) {
        bindings_.push_back({name.name, Binding::Form::Constant, known->value});
        return;
    }
    bindings_.push_back({name.name, Binding::Form::Operand, {}, int(operands_.size())});
    operands_.push_back(value);
    isConstant_ = false;
}

void PortablePart::bindRecord(const m::FreeName& name, const QStringList& fields,
                              const std::vector<ScalarPtr>& values) {
    names_.push_back(name);
    bindings_.push_back({name.name, Binding::Form::Record, {}, int(operands_.size()), fields});
    operands_.insert(operands_.end(), values.begin(), values.end());
    isConstant_ = false;
}

void PortablePart::requirePure(bool forThreads) const {
    const auto lookUp = [this](const m::FreeName& name) { return &bindings_[&name - names_.data()].constant; };
    const auto hinders = [forThreads](const m::Value& value) {
        return value.is(m::Kind::Function) ? !value.function().isPure() : forThreads && value.is(m::Kind::Table);
    };
    if (const std::optional<m::Value> found = m::findReached(names_, lookUp, true, hinders)) {
        const QString name = m::nameOfFunction(*found);
        throw Unfoldable(found->is(m::Kind::Table) ? "It reads another table for each row. A merge would fold."
                         : name.isEmpty()          ? "It calls a function that only M can run."
                                                   : name + " has to be called for each row.",
                         true);
    }
}

ScalarPtr PortablePart::evaluated() const {
    requirePure(false);
    const m::Unit& unit = m::host().code->unitOf(document_, expression_);
    m::Slots captured;
    for (const m::Unit::Capture& capture : unit.captures) {
        captured.push_back(m::bindingOf(bindings_, capture.name).constant);
    }
    const m::SiteScope site;
    try {
        const m::QuietSpeculation early;
        return constant(unit.run(captured));
    } catch (const m::Error& error) {
        return constant(m::Lazy::failed(error));
    }
}

ScalarPtr PortablePart::routine(Proven result) const {
    requirePure(true);
    const auto part = std::make_shared<const m::PortableExpression>(document_, expression_, bindings_);
    return makeScalar(
        Scalar::Routine{
            [part](std::span<const m::Lazy> operands) { return part->evaluate(operands); }, result, {}, part},
        operands_);
}

bool givesNested(const syntax::Expression& expression, const LookUp& lookUp) {
    return givesNested(expression, lookUp, nullptr, 0);
}

} // namespace millrace::plan
