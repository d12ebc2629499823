#include "runtime/query/plan/formula.h"

#include "runtime/query/evaluator/compiler.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/symbols.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

#include <deque>

namespace millrace::plan {

/// The parameters of one call, or the variables of one `let`.
struct Environment {
    struct Variable {
        QString name;
        const syntax::Expression* source = nullptr;
        std::optional<Symbol> value;
    };

    const m::Closure* closure = nullptr; ///< The outermost function, whose captures are real values.
    Environment* parent = nullptr;
    std::vector<Variable>* variables = nullptr;
    const Variable* current = nullptr; ///< It sees itself only through `@`.
};

namespace {

using m::Value;

/// Runs M on symbols.
class Translator {
public:
    Translator(const Schema& input, Formula::Over over) : symbols_(input, over) {}

    Symbol translate(const ScalarPtr& written) {
        const m::SiteScope scope(written->site);
        if (const auto* read = written->as<Scalar::Cell>()) {
            return symbols_.cellAt(read->column);
        }
        if (written->as<Scalar::Whole>()) {
            return WholeSymbol{};
        }
        std::vector<Symbol> operands;
        for (const ScalarPtr& operand : written->operands) {
            operands.push_back(translate(operand));
        }
        const auto* callee = written->as<Scalar::Call>();
        return callee ? invoke(constant(callee->function), operands) : Symbols::combine(written->node, operands);
    }

private:
    static constexpr int maxCallDepth = 16;
    static constexpr int maxSteps = 50'000;

    Symbol invoke(const Symbol& callee, const std::vector<Symbol>& arguments) {
        if (const auto* lambda = std::get_if<Lambda>(&callee)) {
            return enter(*lambda->source, *lambda->environment, arguments);
        }
        const ScalarPtr expression = Symbols::scalar(callee);
        const auto* fixed = expression->as<Scalar::Constant>();
        if (!fixed) {
            throw Unfoldable("The function that it calls depends on the row.");
        }
        const Value& function = fixed->value.get();
        if (const auto* closure = dynamic_cast<const m::Closure*>(&function.function())) {
            kept_.push_back(function);
            return enter(closure->source(), environments_.emplace_back(Environment{closure}), arguments);
        }
        return symbols_.callNative(function, arguments);
    }

    static Symbol asserted(const Symbol& symbol, const std::optional<syntax::Assertion>& type, bool optional = false) {
        if (!type || type->primitive == m::Kind::Any) {
            return symbol;
        }
        const bool whole = std::holds_alternative<WholeSymbol>(symbol);
        if (whole && (type->primitive == m::Kind::Record || type->primitive == m::Kind::Table)) {
            return symbol;
        }
        return Symbols::combine(Scalar::Assert{{type->primitive, type->nullable || optional}}, {symbol});
    }

    Symbol enter(const syntax::Function& function, Environment& outer, const std::vector<Symbol>& arguments) {
        const auto& parameters = function.parameters;
        if (arguments.size() > parameters.size() || arguments.size() < m::Signature::of(function).required()) {
            throw Unfoldable("A function is called with the wrong number of arguments.");
        }
        if (++callDepth_ > maxCallDepth) {
            throw Unfoldable("It calls a function that calls itself.");
        }
        // M evaluates every argument, and then checks every type, before the body, whether or not that uses them.
        std::vector<Symbol> strict;
        const auto require = [&](const Symbol& symbol) {
            const auto* scalar = std::get_if<ScalarPtr>(&symbol);
            if (scalar && !knownValue(**scalar)) {
                strict.push_back(symbol);
            }
        };
        std::ranges::for_each(arguments, require);
        auto& variables = variables_.emplace_back();
        for (size_t i = 0; i < parameters.size(); ++i) {
            const Symbol given = i < arguments.size() ? arguments[i] : constant({});
            const Symbol checked = asserted(given, parameters[i].type, parameters[i].optional);
            variables.push_back({parameters[i].name.text, nullptr, checked});
            if (parameters[i].type) {
                require(checked);
            }
        }
        Environment& inner = environments_.emplace_back(Environment{outer.closure, &outer, &variables});
        strict.push_back(asserted(evaluate(*function.body, inner), function.result));
        --callDepth_;
        return strict.size() == 1 ? strict[0] : Symbols::combine(Scalar::Sequence{}, strict);
    }

    Symbol evaluate(const syntax::Expression& expression, Environment& environment) {
        m::checkStack();
        if (++steps_ > maxSteps) {
            throw Unfoldable("The formula is too large.");
        }
        const m::SiteScope scope({environment.closure->document(), expression.span.begin});
        if (const auto literal = m::literalValue(expression)) {
            return constant(*literal);
        }
        return std::visit(
            [&](const auto& each) -> Symbol {
                if constexpr (requires { node(each, environment); }) {
                    return node(each, environment);
                } else {
                    throw Unfoldable("The engine has no form of " +
                                     environment.closure->document()->textOf(expression.span).left(60));
                }
            },
            expression.node);
    }

    Symbol combine(Scalar::Node operation, std::initializer_list<syntax::ExpressionPtr> operands,
                   Environment& environment) {
        std::vector<Symbol> symbols;
        for (const syntax::ExpressionPtr& operand : operands) {
            symbols.push_back(evaluate(*operand, environment));
        }
        return Symbols::combine(std::move(operation), symbols);
    }

    static Scalar::Call pure(m::Signature signature, std::function<Value(m::Arguments)> body) {
        return {m::makePureFunction(std::move(signature), std::move(body))};
    }

    Symbol node(const syntax::Identifier& identifier, Environment& environment) {
        for (Environment* scope = &environment; scope->variables; scope = scope->parent) {
            for (Environment::Variable& variable : *scope->variables) {
                if (variable.name != identifier.name || (&variable == scope->current && !identifier.inclusive)) {
                    continue;
                }
                if (!variable.value) {
                    const Environment own{scope->closure, scope->parent, scope->variables, &variable};
                    variable.value = evaluate(*variable.source, environments_.emplace_back(own));
                }
                return *variable.value;
            }
        }
        const m::Lazy* outer = environment.closure->lookUp(identifier);
        return constant(outer ? *outer : m::Lazy::failed(m::unknownName(identifier.name)));
    }

    Symbol node(const syntax::Intrinsic& intrinsic, Environment& environment) {
        const Value* constructor = m::host().library->find(intrinsic.name);
        return constructor ? constant(*constructor) : node(syntax::Identifier{intrinsic.name}, environment);
    }

    Symbol node(const syntax::Parenthesized& parenthesized, Environment& environment) {
        return evaluate(*parenthesized.inner, environment);
    }

    Symbol node(const syntax::TypeExpression& type, Environment& environment) {
        return combine(Scalar::Assert{{m::Kind::Type}}, {type.type}, environment);
    }

    Symbol node(const syntax::Let& let, Environment& environment) {
        auto& variables = variables_.emplace_back();
        for (const syntax::Binding& binding : let.variables) {
            variables.push_back({binding.name.text, binding.value.get()});
        }
        return evaluate(*let.body,
                        environments_.emplace_back(Environment{environment.closure, &environment, &variables}));
    }

    // Such as the options of a library function.
    static Symbol node(const syntax::Record& record, Environment& /*environment*/) {
        m::Fields fields;
        for (const syntax::Binding& field : record.fields) {
            const auto literal = m::literalValue(*field.value);
            if (!literal) {
                throw Unfoldable("It builds a record for each row.");
            }
            fields.emplace_back(field.name.text, *literal);
        }
        return constant(m::makeRecord(fields));
    }

    Symbol node(const syntax::List& list, Environment& environment) {
        if (std::ranges::none_of(list.items, [](const auto& item) { return bool(item.last); })) {
            std::vector<Symbol> items;
            for (const auto& item : list.items) {
                items.push_back(evaluate(*item.first, environment));
            }
            return Symbols::combine(Scalar::ListOf{}, items);
        }
        const auto range =
            pure(m::Signature::of({"first", "last"}), [](m::Arguments ends) { return m::makeRange(ends[0], ends[1]); });
        Symbol all = constant(m::makeList(QStringList()));
        for (const auto& [first, last] : list.items) {
            const Symbol part =
                last ? combine(range, {first, last}, environment) : combine(Scalar::ListOf{}, {first}, environment);
            all = Symbols::combine(Scalar::Binary{syntax::BinaryOperator::Combine}, {all, part});
        }
        return all;
    }

    Symbol node(const syntax::FieldAccess& access, Environment& environment) {
        const Symbol target =
            access.target ? evaluate(*access.target, environment) : node(syntax::Identifier{"_"}, environment);
        return symbols_.field(target, access.field.text, access.optional);
    }

    Symbol node(const syntax::ItemAccess& access, Environment& environment) {
        const auto item = [optional = access.optional](m::Arguments given) {
            return m::accessItem(given[0], given[1], optional);
        };
        return combine(pure(m::Signature::of({"target", "selector"}), item), {access.target, access.selector},
                       environment);
    }

    Symbol node(const syntax::Invoke& application, Environment& environment) {
        const Symbol callee = evaluate(*application.function, environment);
        std::vector<Symbol> arguments;
        for (const syntax::ExpressionPtr& argument : application.arguments) {
            arguments.push_back(evaluate(*argument, environment));
        }
        return invoke(callee, arguments);
    }

    Symbol node(const syntax::Unary& unary, Environment& environment) {
        return combine(Scalar::Unary{unary.op}, {unary.operand}, environment);
    }

    Symbol node(const syntax::Binary& binary, Environment& environment) {
        if (binary.op == syntax::BinaryOperator::Meta) {
            throw Unfoldable("The engine does not keep metadata.");
        }
        return combine(Scalar::Binary{binary.op}, {binary.left, binary.right}, environment);
    }

    Symbol node(const syntax::Is& test, Environment& environment) {
        m::Signature signature = m::Signature::of({"value"});
        signature.result = {m::Kind::Logical};
        const auto conforms = [type = test.type](m::Arguments given) -> Value { return given[0].conformsTo(type); };
        return combine(pure(signature, conforms), {test.operand}, environment);
    }

    Symbol node(const syntax::As& assertion, Environment& environment) {
        return combine(Scalar::Assert{assertion.type}, {assertion.operand}, environment);
    }

    Symbol node(const syntax::If& choice, Environment& environment) {
        const ScalarPtr condition = Symbols::scalar(evaluate(*choice.condition, environment));
        if (const Value* settled = knownValue(*condition); settled && settled->is(m::Kind::Logical)) {
            return evaluate(settled->logical() ? *choice.whenTrue : *choice.whenFalse, environment);
        }
        return Symbols::combine(Scalar::If{}, {condition, evaluate(*choice.whenTrue, environment),
                                               evaluate(*choice.whenFalse, environment)});
    }

    Symbol node(const syntax::Raise& raise, Environment& environment) {
        m::Signature signature = m::Signature::of({"error"});
        signature.result = {m::Kind::Null};
        const auto fail = [](m::Arguments given) -> Value { throw m::Error::fromValue(given[0]); };
        return combine(pure(signature, fail), {raise.value}, environment);
    }

    Symbol node(const syntax::Try& attempt, Environment& environment) {
        if (!attempt.otherwise) {
            throw Unfoldable("Only the form try ... otherwise folds.");
        }
        return combine(Scalar::Try{}, {attempt.body, attempt.otherwise}, environment);
    }

    static Symbol node(const syntax::Function& function, Environment& environment) {
        return Lambda{&function, &environment};
    }

    Symbols symbols_;
    std::deque<Environment> environments_;
    std::deque<std::vector<Environment::Variable>> variables_;
    std::vector<Value> kept_;
    int callDepth_ = 0;
    int steps_ = 0;
};

} // namespace

Formula::Formula(ScalarPtr expression, const Schema& input, Over over) : written(std::move(expression)) {
    const m::Speculation speculation;
    const m::SiteScope scope;
    try {
        folded = Symbols::result(Translator(input, over).translate(written));
    } catch (const Unfoldable& unfoldable) {
        whyNot = unfoldable.reason;
    } catch (const m::Error& error) {
        whyNot = error.toString();
    } catch (const Failure& failure) {
        whyNot = failure.message();
    } catch (const m::Speculation::TooEarly&) {
        whyNot = "It refers to a value that depends on this step.";
    }
}

} // namespace millrace::plan
