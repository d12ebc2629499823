#include "runtime/query/evaluator/compiler.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/folding/constants.h"
#include "runtime/query/folding/group_symbols.h"
#include "runtime/query/folding/lookup_symbols.h"
#include "runtime/query/folding/portable_parts.h"
#include "runtime/query/folding/symbols.h"
#include "runtime/query/plan/formula.h"
#include "runtime/query/plan/list_routines.h"
#include "runtime/values/context/speculation.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

#include <QScopeGuard>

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

const QString nestedResult = "Its result is a nested value, such as a list, a record or a table.";

const m::FunctionMaker itemAccess("item access", [](m::Arguments with) {
    return m::makePureFunction(
        m::Signature::of({"target", "selector"}),
        [optional = with[0].logical()](m::Arguments given) { return m::accessItem(given[0], given[1], optional); });
});

const m::FunctionMaker typeTest("type test", [](m::Arguments with) {
    const syntax::Assertion type{m::Kind(with[0].integer()), with[1].logical()};
    return m::makePureFunction({{{"value"}}, {m::Kind::Logical}},
                               [type](m::Arguments given) -> Value { return given[0].conformsTo(type); });
});

const m::FunctionMaker errorRaiser("error", [](m::Arguments /*with*/) {
    return m::makePureFunction({{{"error"}}, {m::Kind::Null}},
                               [](m::Arguments given) -> Value { throw m::Error::fromValue(given[0]); });
});

/// Runs M on symbols.
class Translator {
public:
    enum class Follows : std::uint8_t { AllItCan, NoM };

    Translator(const Schema& input, Formula::Over over, Follows follows = Follows::AllItCan)
        : input_(input), groups_(over == Formula::Over::EachGroup ? std::optional<GroupSymbols>(input) : std::nullopt),
          lookups_([this](const Symbol& function, const Symbol& row) { return invoke(function, {row}); }),
          follows_(follows) {}

    ScalarPtr result(const ScalarPtr& written) { return scalarOf(asValue(translate(written))); }
    const QStringList& notes() const { return lookups_.notes(); }
    bool runsM() const { return runsM_; }

private:
    static constexpr size_t maxCallDepth = 16;
    static constexpr int maxSteps = 50'000;

    Symbol translate(const ScalarPtr& written) {
        const m::SiteScope scope(written->site);
        if (const auto* read = written->as<Scalar::Cell>()) {
            return cellAt(read->column);
        }
        if (written->as<Scalar::Whole>()) {
            return WholeSymbol{};
        }
        if (written->as<Scalar::Constant>()) {
            return written;
        }
        std::vector<Symbol> operands;
        for (const ScalarPtr& operand : written->operands) {
            operands.push_back(translate(operand));
        }
        const auto* callee = written->as<Scalar::Call>();
        return callee ? invoke(constant(callee->function), operands) : combine(written->node, operands);
    }

    ScalarPtr cellAt(int column) const { return cell(column, input_.columns[column].proven); }
    Symbol asValue(const Symbol& symbol) const { return groups_ ? groups_->asList(symbol) : symbol; }

    Symbol field(const Symbol& target, const QString& name, bool optional) {
        if (std::optional<Symbol> found = groups_ ? groups_->field(target, name, optional) : std::nullopt) {
            return *found;
        }
        if (std::optional<Symbol> found = lookups_.field(target, name, optional)) {
            return *found;
        }
        if (!std::holds_alternative<WholeSymbol>(target)) {
            return fieldOf(target, FieldOf(name, optional ? FieldOf::Form::Optional : FieldOf::Form::Required));
        }
        const int column = input_.names->find(name);
        return column >= 0 ? cellAt(column) : constant(optional ? m::Lazy() : m::Lazy::failed(m::missingField(name)));
    }

    Symbol callLibrary(const Value& function, std::vector<Symbol> arguments) {
        const m::SqlForm form = function.function().traits().sql;
        const Symbol* first = arguments.empty() ? nullptr : arguments.data();
        const bool isWhole = first && std::holds_alternative<WholeSymbol>(*first);
        const bool isTable = first && (std::holds_alternative<OtherRows>(*first) || (isWhole && groups_));
        const bool isRow =
            first && !isTable &&
            (isWhole || std::holds_alternative<TestedRow>(*first) || std::holds_alternative<OtherRow>(*first));
        if (const Value* name = arguments.size() == 2 ? knownValue(arguments[1]) : nullptr;
            name && name->is(m::Kind::Text) &&
            ((isTable && form == m::SqlForm::Column) || (isRow && form == m::SqlForm::Field))) {
            return field(*first, name->text(), false);
        }
        if (isWhole && isRow && form == m::SqlForm::FieldValues && arguments.size() == 1) {
            std::vector<Symbol> cells;
            for (int column = 0; column < input_.size(); ++column) {
                cells.emplace_back(cellAt(column));
            }
            return combine(Scalar::ListOf{}, cells);
        }
        if (std::optional<Symbol> found = groups_ ? groups_->call(function, arguments) : std::nullopt) {
            return *found;
        }
        if (std::optional<Symbol> found = lookups_.call(function, arguments)) {
            return *found;
        }
        std::ranges::transform(arguments, arguments.begin(), [this](const Symbol& each) { return asValue(each); });
        const ScalarPtr result = callNative(function, arguments);
        if (result->as<Scalar::Call>() && !result->operands.empty() && isSharedList(*result->operands[0])) {
            lookups_.noteList(function);
        }
        // Row by row, what is made of the same found rows is reused. Here only a scalar would be.
        if (result->as<Scalar::Call>() && !groups_ && isNested(*result) && form != m::SqlForm::Slice &&
            !result->operands.empty() && result->operands[0]->as<Scalar::Routine>() && result->operands[0]->items) {
            throw Unfoldable("It makes a list of another table's cells for each row.", true);
        }
        return result;
    }

    Symbol invoke(const Symbol& callee, const std::vector<Symbol>& arguments) {
        if (const auto* lambda = std::get_if<Lambda>(&callee)) {
            return enter(*lambda->source, *lambda->environment, arguments);
        }
        const ScalarPtr expression = scalarOf(callee);
        const auto* fixed = expression->as<Scalar::Constant>();
        if (!fixed) {
            throw Unfoldable("The function that it calls depends on the row.");
        }
        const Value& function = fixed->value.get();
        if (const auto* closure = dynamic_cast<const m::Closure*>(&function.function())) {
            kept_.push_back(function);
            return enter(closure->source(), environments_.emplace_back(Environment{closure}), arguments);
        }
        return callLibrary(function, arguments);
    }

    static Symbol asserted(const Symbol& symbol, const std::optional<syntax::Assertion>& type, bool optional = false) {
        if (!type || type->primitive == m::Kind::Any) {
            return symbol;
        }
        const bool whole = std::holds_alternative<WholeSymbol>(symbol) ||
                           (std::holds_alternative<TestedRow>(symbol) && type->primitive == m::Kind::Record);
        if (whole && (type->primitive == m::Kind::Record || type->primitive == m::Kind::Table)) {
            return symbol;
        }
        return combine(Scalar::Assert{{type->primitive, type->nullable || optional}}, {symbol});
    }

    Symbol enter(const syntax::Function& function, Environment& outer, const std::vector<Symbol>& arguments) {
        const auto& parameters = function.parameters;
        if (arguments.size() > parameters.size() || arguments.size() < m::Signature::of(function).required()) {
            throw Unfoldable("A function is called with the wrong number of arguments.");
        }
        if (calls_.size() == maxCallDepth) {
            throw Unfoldable("It calls a function that calls itself.");
        }
        const bool recurs = std::ranges::count(calls_, &function) > 0;
        calls_.push_back(&function);
        recursions_ += recurs ? 1 : 0;
        const auto leave = qScopeGuard([&] {
            calls_.pop_back();
            recursions_ -= recurs ? 1 : 0;
        });
        // M evaluates every argument, and then checks every type, before the body, whether or not that uses them.
        std::vector<Symbol> strict;
        const auto require = [&](const Symbol& argument) {
            const Symbol symbol = lookups_.presence(argument);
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
        const Symbol result = asserted(
            calls_.size() == 1 ? outermost(*function.body, inner) : evaluate(*function.body, inner), function.result);
        if (strict.empty()) {
            return result;
        }
        strict.push_back(asValue(result));
        return combine(Scalar::Sequence{}, strict);
    }

    /// The body of the step's own function runs as M if no smaller part of it can.
    Symbol outermost(const syntax::Expression& body, Environment& environment) {
        if (follows_ == Follows::NoM) {
            return bound(body, environment).routine({});
        }
        try {
            return evaluate(body, environment);
        } catch (const Unfoldable& unfoldable) {
            const auto lookUp = [&](const syntax::Identifier& name) {
                const m::Lazy* found = environment.closure->lookUp(name);
                return found != nullptr && !found->error() ? &found->get() : nullptr;
            };
            if (unfoldable.isFinal) {
                throw;
            }
            if (givesNested(body, lookUp)) {
                throw Unfoldable(nestedResult);
            }
            const m::SiteScope scope({environment.closure->document(), body.span.begin});
            runsM_ = true;
            return bound(body, environment).routine({});
        }
    }

    /// Throws Unfoldable if one of its free names stands for what M has no value for.
    PortablePart bound(const syntax::Expression& expression, Environment& environment) {
        PortablePart part(*environment.closure->document(), expression);
        for (const m::FreeName& name : m::freeNamesOf(expression)) {
            if (name.name.name.startsWith('#')) {
                throw Unfoldable("It uses " + name.name.name + ".", true);
            }
            const Symbol symbol = asValue(node(name.name, environment));
            const auto* tested = std::get_if<TestedRow>(&symbol);
            if (!tested && (!std::holds_alternative<WholeSymbol>(symbol) || (groups_ && name.isUsedWhole))) {
                const ScalarPtr value = scalarOf(symbol);
                if (!groups_ && !value->as<Scalar::Constant>() && isNested(*value)) {
                    throw Unfoldable("It passes a function to another function.");
                }
                part.bind(name, value);
                continue;
            }
            const m::Names& all = tested ? namesOf(*tested) : *input_.names;
            QStringList fields = name.isUsedWhole ? all.list() : name.fields;
            if (fields.removeIf([&](const QString& each) { return all.find(each) < 0; }) > 0 && groups_) {
                throw Unfoldable("It reads a column that the table does not have.", true);
            }
            std::vector<ScalarPtr> values;
            std::ranges::transform(fields, std::back_inserter(values),
                                   [&](const QString& each) { return scalarOf(asValue(field(symbol, each, false))); });
            part.bindRecord(name, fields, values);
        }
        return part;
    }

    /// What is certain of its result, if that is sure to be a scalar.
    std::optional<Proven> scalarResult(const syntax::Expression& expression, Environment& environment) {
        const auto* invocation = expression.as<syntax::Invoke>();
        const auto* name = invocation ? invocation->function->as<syntax::Identifier>() : nullptr;
        if (const auto* binary = expression.as<syntax::Binary>()) {
            using enum syntax::BinaryOperator;
            return binary->op <= Divide                      ? std::optional(Proven())
                   : binary->op >= Equal && binary->op <= Or ? std::optional<Proven>(PhysicalType::Logical)
                                                             : std::nullopt;
        }
        const Symbol callee = name ? node(*name, environment) : WholeSymbol{};
        const Value* known = knownValue(callee);
        if (known == nullptr || !known->is(m::Kind::Function)) {
            return std::nullopt;
        }
        const m::Kind kind = known->function().signature().result.primitive;
        const m::ResultType result = known->function().traits().result;
        if (result == m::ResultType::Integer || result == m::ResultType::Double) {
            return result == m::ResultType::Integer ? PhysicalType::Integer : PhysicalType::Double;
        }
        const bool isScalar = (kind >= m::Kind::Null && kind <= m::Kind::Text) || result == m::ResultType::SumOfItems;
        return isScalar ? std::optional(Proven::of(kind)) : std::nullopt;
    }

    Symbol evaluate(const syntax::Expression& expression, Environment& environment) {
        try {
            return follow(expression, environment);
        } catch (const Unfoldable& unfoldable) {
            if (recursions_ > 0 || steps_ > maxSteps) {
                throw;
            }
            const m::SiteScope scope({environment.closure->document(), expression.span.begin});
            std::optional<PortablePart> part;
            std::optional<Proven> result;
            try {
                part.emplace(bound(expression, environment));
                result = scalarResult(expression, environment);
            } catch (const Unfoldable&) { // A larger part may do.
            }
            if (part && part->isConstant()) {
                return part->evaluated();
            }
            if (!result || unfoldable.isFinal) {
                throw;
            }
            runsM_ = true;
            return part->routine(*result);
        }
    }

    Symbol follow(const syntax::Expression& expression, Environment& environment) {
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

    Symbol operation(Scalar::Node what, std::initializer_list<syntax::ExpressionPtr> operands,
                     Environment& environment) {
        std::vector<Symbol> symbols;
        for (const syntax::ExpressionPtr& operand : operands) {
            symbols.push_back(asValue(evaluate(*operand, environment)));
        }
        return combine(std::move(what), symbols);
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
        return operation(Scalar::Assert{{m::Kind::Type}}, {type.type}, environment);
    }

    Symbol node(const syntax::Let& let, Environment& environment) {
        auto& variables = variables_.emplace_back();
        for (const syntax::Binding& binding : let.variables) {
            variables.push_back({binding.name.text, binding.value.get()});
        }
        return evaluate(*let.body,
                        environments_.emplace_back(Environment{environment.closure, &environment, &variables}));
    }

    Symbol node(const syntax::Record& record, Environment& environment) {
        auto& variables = variables_.emplace_back();
        QStringList names;
        for (const syntax::Binding& binding : record.fields) {
            variables.push_back({binding.name.text, binding.value.get()});
            names << binding.name.text;
        }
        Environment& inner = environments_.emplace_back(Environment{environment.closure, &environment, &variables});
        std::vector<Symbol> fields;
        std::ranges::transform(names, std::back_inserter(fields),
                               [&](const QString& name) { return asValue(node(syntax::Identifier{name}, inner)); });
        return combine(Scalar::RecordOf{m::make<m::Names>(names)}, fields);
    }

    Symbol node(const syntax::List& list, Environment& environment) {
        if (std::ranges::none_of(list.items, [](const auto& item) { return bool(item.last); })) {
            std::vector<Symbol> items;
            for (const auto& item : list.items) {
                items.push_back(asValue(evaluate(*item.first, environment)));
            }
            return combine(Scalar::ListOf{}, items);
        }
        std::optional<Symbol> all;
        for (const auto& [first, last] : list.items) {
            const ScalarPtr from = scalarOf(evaluate(*first, environment));
            const Scalar::Routine range{Range(), {}, from->proven.isNumber() ? PhysicalType::Double : Proven()};
            const Symbol part =
                last ? combine(range, {from, evaluate(*last, environment)}) : combine(Scalar::ListOf{}, {from});
            all = all ? combine(Scalar::Binary{syntax::BinaryOperator::Combine}, {*all, part}) : part;
        }
        return all.value();
    }

    Symbol node(const syntax::FieldAccess& access, Environment& environment) {
        const Symbol target =
            access.target ? evaluate(*access.target, environment) : node(syntax::Identifier{"_"}, environment);
        return field(target, access.field.text, access.optional);
    }

    Symbol node(const syntax::ItemAccess& access, Environment& environment) {
        const Symbol target = evaluate(*access.target, environment);
        const Symbol selector = evaluate(*access.selector, environment);
        if (std::optional<Symbol> found = groups_ ? groups_->item(target, selector) : std::nullopt) {
            return *found;
        }
        if (std::optional<Symbol> found = lookups_.item(target, selector, access.optional)) {
            return *found;
        }
        static const std::array<Value, 2> item = {itemAccess({false}), itemAccess({true})};
        const ScalarPtr general = combine(Scalar::Call{item[access.optional]}, {asValue(target), selector});
        if (!general->as<Scalar::Call>() || !general->operands[0]->items || !general->operands[1]->proven.isNumber()) {
            return general;
        }
        if (isSharedList(*general->operands[0])) {
            lookups_.noteList({});
        }
        // A function that gives part of a list gives null for null.
        const bool mayBeNull = access.optional && general->operands[0]->as<Scalar::Call>();
        return mayBeNull ? recast(general, *general->operands[0]->items)
                         : itemOf(general->operands[0], general->operands[1],
                                  access.optional ? m::Lazy() : m::Lazy::failed(m::notEnoughElements()));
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
        return operation(Scalar::Unary{unary.op}, {unary.operand}, environment);
    }

    Symbol node(const syntax::Binary& binary, Environment& environment) {
        if (binary.op == syntax::BinaryOperator::Meta) {
            throw Unfoldable("The engine does not keep metadata.", true);
        }
        std::vector sides = {asValue(evaluate(*binary.left, environment)),
                             asValue(evaluate(*binary.right, environment))};
        const bool isEquation =
            binary.op == syntax::BinaryOperator::Equal || binary.op == syntax::BinaryOperator::NotEqual;
        for (size_t side = 0; isEquation && side < 2; ++side) {
            const Value* other = knownValue(sides[1 - side]);
            sides[side] = other != nullptr && other->isNull() ? lookups_.presence(sides[side]) : sides[side];
        }
        return combine(Scalar::Binary{binary.op}, sides);
    }

    Symbol node(const syntax::Is& test, Environment& environment) {
        return operation(Scalar::Call{typeTest({std::int64_t(test.type.primitive), test.type.nullable})},
                         {test.operand}, environment);
    }

    Symbol node(const syntax::As& assertion, Environment& environment) {
        return operation(Scalar::Assert{assertion.type}, {assertion.operand}, environment);
    }

    Symbol node(const syntax::If& choice, Environment& environment) {
        const ScalarPtr condition = scalarOf(evaluate(*choice.condition, environment));
        if (const Value* settled = knownValue(*condition); settled && settled->is(m::Kind::Logical)) {
            return evaluate(settled->logical() ? *choice.whenTrue : *choice.whenFalse, environment);
        }
        return combine(Scalar::If{},
                       {condition, evaluate(*choice.whenTrue, environment), evaluate(*choice.whenFalse, environment)});
    }

    Symbol node(const syntax::Raise& raise, Environment& environment) {
        return operation(Scalar::Call{errorRaiser({})}, {raise.value}, environment);
    }

    Symbol node(const syntax::Try& attempt, Environment& environment) {
        if (!attempt.otherwise) {
            throw Unfoldable("Only the form try ... otherwise folds.");
        }
        return operation(Scalar::Try{}, {attempt.body, attempt.otherwise}, environment);
    }

    static Symbol node(const syntax::Function& function, Environment& environment) {
        return Lambda{&function, &environment};
    }

    const Schema& input_;
    std::optional<GroupSymbols> groups_;
    LookupSymbols lookups_;
    Follows follows_;
    std::deque<Environment> environments_;
    std::deque<std::vector<Environment::Variable>> variables_;
    std::vector<Value> kept_;
    std::vector<const syntax::Function*> calls_;
    int recursions_ = 0; ///< Among those calls.
    bool runsM_ = false;
    int steps_ = 0;
};

} // namespace

Formula::Formula(ScalarPtr expression, const Schema& input, Over over) : written(std::move(expression)) {
    if (const auto* read = written->as<Scalar::Cell>()) {
        folded = cell(read->column, input.columns[read->column].proven);
        return;
    }
    const m::Speculation speculation;
    const m::SiteScope scope;
    Translator translator(input, over);
    try {
        const ScalarPtr result = translator.result(written);
        if (isNested(*result)) {
            nested = result->as<Scalar::Constant>() ? nullptr : result;
            whyNot = nestedResult;
        } else {
            folded = shareable(result);
        }
        runsM = translator.runsM();
    } catch (const Unfoldable& unfoldable) {
        whyNot = unfoldable.reason;
    } catch (const m::Error& error) {
        whyNot = error.toString();
    } catch (const Failure& failure) {
        whyNot = failure.message();
    } catch (const m::Speculation::TooEarly&) {
        whyNot = "It refers to a value that depends on this step.";
    }
    notes = translator.notes();
}

ScalarPtr portableForm(const ScalarPtr& written, const Schema& input) {
    const m::QuietSpeculation speculation;
    const m::SiteScope scope;
    try {
        return shareable(Translator(input, Formula::Over::EachRow, Translator::Follows::NoM).result(written));
    } catch (const Unfoldable&) {
    } catch (const m::Error&) {
    } catch (const m::Speculation::TooEarly&) {
    }
    return nullptr;
}

} // namespace millrace::plan
