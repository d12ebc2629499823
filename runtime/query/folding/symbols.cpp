#include "runtime/query/folding/symbols.h"

#include "runtime/query/folding/constants.h"
#include "runtime/query/plan/list_routines.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"
#include "runtime/values/record.h"

namespace millrace::plan {
namespace {

using m::Kind;
using m::Lazy;
using m::SqlForm;
using m::Value;
using Op = syntax::BinaryOperator;

/// Remove blank rows asks whether nothing is left of a row's cells once some values are taken out. Null if it is not
/// that.
ScalarPtr allAmong(const Scalar& rest) {
    constexpr size_t mostTests = 400;
    const auto* callee = rest.as<Scalar::Call>();
    if (!callee || m::sqlFormOf(callee->function) != SqlForm::Without || rest.operands.size() != 2 ||
        !rest.operands[0]->as<Scalar::ListOf>()) {
        return {};
    }
    const std::vector<ScalarPtr>& cells = rest.operands[0]->operands;
    const Value* list = knownValue(*rest.operands[1]);
    if (!list || !list->is(Kind::List) || !list->list().isIndexed() ||
        size_t(list->list().count()) * cells.size() > mostTests) {
        return {};
    }
    const std::vector<Lazy> values = list->list().items();
    const auto isPlain = [](const Lazy& item) {
        return !item.error() && (item.get().isNull() || item.get().is(Kind::Text));
    };
    if (values.empty() || !std::ranges::all_of(values, isPlain)) {
        return {};
    }
    ScalarPtr all;
    for (const ScalarPtr& each : cells) {
        ScalarPtr any;
        for (const Lazy& value : values) {
            const ScalarPtr same = combine(Scalar::Binary{Op::Equal}, {each, constant(value)});
            any = any ? combine(Scalar::Binary{Op::Or}, {any, same}) : same;
        }
        all = all ? combine(Scalar::Binary{Op::And}, {all, any}) : any;
    }
    return all;
}

} // namespace

std::optional<std::vector<NamedOrder>> namedOrderOf(const Symbol& criteria) {
    const Value* known = knownValue(criteria);
    if (known == nullptr) {
        return std::nullopt;
    }
    const auto partsOf = [](const Value& value) {
        return value.is(Kind::List) ? value.list().values() : std::vector{value};
    };
    std::vector<Value> items = partsOf(*known);
    if (items.size() == 2 && items[1].is(Kind::Number)) {
        items = {*known};
    }
    std::vector<NamedOrder> order;
    for (const Value& item : items) {
        const std::vector<Value> parts = partsOf(item);
        const bool isDirected =
            parts.size() == 2 && parts[1].is(Kind::Number) && (parts[1].real() == 0 || parts[1].real() == 1);
        if ((parts.size() != 1 && !isDirected) || !parts[0].is(Kind::Text)) {
            return std::nullopt;
        }
        order.push_back({parts[0].text(), isDirected && parts[1].real() == 1});
    }
    return order.empty() ? std::nullopt : std::optional(order);
}

ScalarPtr scalarOf(const Symbol& symbol) {
    if (const auto* expression = std::get_if<ScalarPtr>(&symbol)) {
        return *expression;
    }
    if (std::holds_alternative<Lambda>(symbol)) {
        throw Unfoldable("It passes a function to another function.");
    }
    if (std::holds_alternative<OtherRows>(symbol) || std::holds_alternative<OtherRow>(symbol)) {
        throw Unfoldable("It uses whole rows of another table for each row.", true);
    }
    throw Unfoldable("It uses a whole row or group as a value.");
}

ScalarPtr combine(Scalar::Node node, const std::vector<Symbol>& operands) {
    constexpr int maxSize = 5000;
    std::vector<ScalarPtr> scalars;
    std::ranges::transform(operands, std::back_inserter(scalars), scalarOf);
    const m::SiteScope scope;
    if (!std::holds_alternative<Scalar::Sql>(node) && !std::holds_alternative<Scalar::Aggregate>(node) &&
        std::ranges::all_of(scalars, [](const ScalarPtr& each) { return each->as<Scalar::Constant>(); })) {
        return constant(attempt({std::move(node), scalars, {}, m::currentSite}, {}, {}));
    }
    std::ranges::transform(scalars, scalars.begin(), shareable);
    ScalarPtr combined = makeScalar(std::move(node), std::move(scalars));
    if (combined->size > maxSize) {
        throw Unfoldable("The formula is too large.");
    }
    return combined;
}

bool isNested(const Scalar& scalar) {
    if (const auto* callee = scalar.as<Scalar::Call>();
        callee && callee->function.function().signature().result.primitive > Kind::Binary) {
        return true;
    }
    if (const Value* value = knownValue(scalar)) {
        return !value->isScalar();
    }
    return scalar.items || scalar.as<Scalar::RecordOf>() ||
           (scalar.as<Scalar::Sequence>() && isNested(*scalar.operands.back()));
}

ScalarPtr fieldOf(const Symbol& target, const FieldOf& field) {
    const ScalarPtr record = scalarOf(target);
    if (record->as<Scalar::Sequence>() && isNested(*record)) {
        std::vector<Symbol> operands(record->operands.begin(), record->operands.end());
        operands.back() = fieldOf(operands.back(), field);
        return combine(Scalar::Sequence{}, operands);
    }
    if (const auto* built = record->as<Scalar::RecordOf>()) {
        const int position = built->names->find(field.fieldName);
        return position >= 0
                   ? record->operands[position]
                   : constant(field.form == FieldOf::Form::Required ? Lazy::failed(m::missingField(field.fieldName))
                                                                    : Lazy());
    }
    return combine(Scalar::Call{m::make<FieldOf>(field.fieldName, field.form)}, {record});
}

ScalarPtr callNative(const Value& function, const std::vector<Symbol>& arguments) {
    const QString name = function.function().name();
    const SqlForm form = function.function().traits().sql;
    if (form == SqlForm::ReplaceValue && arguments.size() == 3) {
        const Symbol matches = combine(Scalar::Binary{Op::Equal}, {arguments[0], arguments[1]});
        const Symbol replaced = combine(Scalar::If{}, {matches, arguments[2], arguments[0]});
        return combine(Scalar::Sequence{}, {arguments[0], arguments[1], arguments[2], replaced});
    }
    if (!function.function().isPure() && form != SqlForm::Clock) {
        throw Unfoldable(name.isEmpty() ? "It calls a function that only M can run."
                                        : name + " has to be called for each row.",
                         true);
    }
    if (const auto* field = dynamic_cast<const FieldOf*>(&function.function())) {
        return fieldOf(arguments.at(0), *field);
    }
    if (ScalarPtr blank =
            form == SqlForm::NoItems && arguments.size() == 1 ? allAmong(*scalarOf(arguments[0])) : nullptr) {
        return blank;
    }
    for (const Symbol& argument : arguments) {
        if (const Value* value = knownValue(argument); value && value->is(Kind::Function)) {
            shareable(scalarOf(argument));
        }
    }
    return combine(Scalar::Call{function}, arguments);
}

ScalarPtr itemOf(const ScalarPtr& list, const ScalarPtr& position, const Lazy& absent) {
    const ScalarPtr shared = shareable(list);
    const Proven items = shared->items.value_or(Proven());
    const bool addsNothing = absent.error() || absent.get().isNull();
    const Scalar::Routine item{ItemAt{absent}, addsNothing ? items : unite(items, Proven::of(absent.get()))};
    return makeScalar(item, position ? std::vector{shared, shareable(position)} : std::vector{shared});
}

} // namespace millrace::plan
