#include "runtime/query/plan/symbols.h"

#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/operators.h"

namespace millrace::plan {
namespace {

using m::Kind;
using m::Lazy;
using m::SqlForm;
using m::Value;

constexpr int maxSize = 5000;
constexpr int maxConstantItems = 100'000;

Lazy frozen(const Lazy& lazy, int& budget) {
    m::checkStack();
    if (--budget < 0) {
        throw Unfoldable("It uses a list that is too long to hand to the engine.");
    }
    if (const m::Error* error = lazy.error()) {
        return Lazy::failed(*error);
    }
    const Value& value = lazy.get();
    std::vector<Lazy> parts;
    if (value.is(Kind::List)) {
        Lazy item;
        for (const m::ItemCursor next = value.list().open(); next(item);) {
            parts.push_back(frozen(item, budget));
        }
        return m::makeList(std::move(parts));
    }
    if (value.is(Kind::Record)) {
        for (const Lazy& field : value.record().fields()) {
            parts.push_back(frozen(field, budget));
        }
        return m::make<m::Record>(value.record().names(), std::move(parts));
    }
    if (value.is(Kind::Table)) {
        throw Unfoldable("It reads another table for each row. A merge would fold.");
    }
    if (value.is(Kind::Function) && !value.function().isPure()) {
        throw Unfoldable("It passes a function to another function.");
    }
    return value;
}

ScalarPtr shareable(const ScalarPtr& scalar) {
    int budget = maxConstantItems;
    const auto* known = scalar->as<Scalar::Constant>();
    return known ? constant(frozen(known->value, budget)) : scalar;
}

const Value* known(const Symbol& symbol) {
    const auto* scalar = std::get_if<ScalarPtr>(&symbol);
    return scalar ? knownValue(**scalar) : nullptr;
}

bool isNested(const Scalar& scalar) {
    if (const auto* callee = scalar.as<Scalar::Call>()) {
        return callee->function.function().signature().result.primitive > Kind::Binary;
    }
    if (const Value* value = knownValue(scalar)) {
        return !value->isScalar();
    }
    return scalar.as<Scalar::ListOf>() || (scalar.as<Scalar::Sequence>() && isNested(*scalar.operands.back()));
}

/// Its amounts have 19 digits at most, so their sum is as exact in M's 28 digits as in the engine's 38.
bool isMoney(const m::Column& column) {
    return column.proven == Proven(PhysicalType::Decimal, 4) && column.type.type().claim == "Currency.Type";
}

bool asksForDecimals(const Value* precision) {
    return precision != nullptr && precision->is(Kind::Number) && precision->real() == 1;
}

} // namespace

ScalarPtr Symbols::scalar(const Symbol& symbol) {
    if (const auto* expression = std::get_if<ScalarPtr>(&symbol)) {
        return *expression;
    }
    if (std::holds_alternative<Lambda>(symbol)) {
        throw Unfoldable("It passes a function to another function.");
    }
    throw Unfoldable("It uses a whole row or group as a value.");
}

ScalarPtr Symbols::combine(Scalar::Node node, const std::vector<Symbol>& operands) {
    std::vector<ScalarPtr> scalars;
    std::ranges::transform(operands, std::back_inserter(scalars), scalar);
    const m::SiteScope scope;
    if (!std::holds_alternative<Scalar::Sql>(node) &&
        std::ranges::all_of(scalars, [](const ScalarPtr& each) { return each->as<Scalar::Constant>(); })) {
        try {
            return constant(interpret({std::move(node), scalars, {}, m::currentSite}, {}, {}));
        } catch (const m::Error& error) {
            return constant(Lazy::failed(error));
        }
    }
    std::ranges::transform(scalars, scalars.begin(), shareable);
    ScalarPtr combined = makeScalar(std::move(node), std::move(scalars));
    if (combined->size > maxSize) {
        throw Unfoldable("The formula is too large.");
    }
    return combined;
}

ScalarPtr Symbols::result(const Symbol& symbol) {
    const ScalarPtr expression = scalar(symbol);
    if (isNested(*expression)) {
        throw Unfoldable("Its result is a nested value, such as a list, a record or a table.");
    }
    return shareable(expression);
}

Symbol Symbols::field(const Symbol& target, const QString& name, bool optional) const {
    if (!std::holds_alternative<WholeSymbol>(target)) {
        const auto access = [name, optional](m::Arguments given) { return m::accessField(given[0], name, optional); };
        return combine(Scalar::Call{m::makePureFunction(m::Signature::of({"target"}), access)}, {target});
    }
    const int column = input_.names->find(name);
    if (column >= 0) {
        return over_ == Formula::Over::EachRow ? Symbol(cellAt(column)) : GroupColumn{column};
    }
    const m::Error missing = over_ == Formula::Over::EachRow ? m::missingField(name) : m::missingColumn(name);
    return constant(optional ? Lazy() : Lazy::failed(missing));
}

Symbol Symbols::callNative(const Value& function, const std::vector<Symbol>& arguments) const {
    const QString name = function.function().name();
    const SqlForm form = function.function().traits().sql;
    if (arguments.size() == 1 && over_ == Formula::Over::EachGroup &&
        !std::holds_alternative<ScalarPtr>(arguments[0])) {
        return aggregate(function.function(), arguments[0]);
    }
    if (const auto* list = arguments.size() == 2 ? std::get_if<GroupColumn>(arguments.data()) : nullptr;
        list && !list->distinct && form == SqlForm::Sum && isMoney(input_.columns[list->column]) &&
        asksForDecimals(known(arguments[1]))) {
        return makeScalar(Scalar::Aggregate::DecimalSum, {typedCell(list->column)});
    }
    if (form == (over_ == Formula::Over::EachRow ? SqlForm::Field : SqlForm::Column) && arguments.size() == 2) {
        const Value* fieldName = known(arguments[1]);
        if (fieldName && fieldName->is(Kind::Text)) {
            return std::holds_alternative<WholeSymbol>(arguments[0]) ? field(arguments[0], fieldName->text(), false)
                                                                     : combine(Scalar::Call{function}, arguments);
        }
    }
    if (form == SqlForm::ReplaceValue && arguments.size() == 3) {
        const Symbol matches = combine(Scalar::Binary{syntax::BinaryOperator::Equal}, {arguments[0], arguments[1]});
        const Symbol replaced = combine(Scalar::If{}, {matches, arguments[2], arguments[0]});
        return combine(Scalar::Sequence{}, {arguments[0], arguments[1], arguments[2], replaced});
    }
    if (!function.function().isPure() && form != SqlForm::Clock) {
        throw Unfoldable(name.isEmpty() ? "It calls a function that only M can run."
                                        : name + " has to be called for each row.");
    }
    for (const Symbol& argument : arguments) {
        if (const Value* value = known(argument); value && value->is(Kind::Function)) {
            shareable(scalar(argument));
        }
    }
    return combine(Scalar::Call{function}, arguments);
}

Symbol Symbols::aggregate(const m::Function& function, const Symbol& argument) const {
    using enum Scalar::Aggregate;
    const SqlForm form = function.traits().sql;
    const auto* list = std::get_if<GroupColumn>(&argument);
    const bool whole = std::holds_alternative<WholeSymbol>(argument);
    if ((whole && form == SqlForm::RowCount) || (list && !list->distinct && form == SqlForm::Count)) {
        return makeScalar(Count);
    }
    if (whole && form == SqlForm::DistinctRows && input_.size() > 0) {
        return DistinctRows{};
    }
    if (std::holds_alternative<DistinctRows>(argument) && form == SqlForm::RowCount) {
        std::vector<ScalarPtr> cells;
        cells.reserve(input_.size());
        for (int column = 0; column < input_.size(); ++column) {
            cells.push_back(typedCell(column));
        }
        return makeScalar(CountDistinct, cells);
    }
    if (list && form == SqlForm::Distinct) {
        return GroupColumn{list->column, true};
    }
    static const QHash<SqlForm, Scalar::Aggregate> ofAll = {
        {SqlForm::CountValues, CountValues}, {SqlForm::Sum, Sum}, {SqlForm::Average, Average},
        {SqlForm::Median, Median},           {SqlForm::Min, Min}, {SqlForm::Max, Max}};
    static const QHash<SqlForm, Scalar::Aggregate> ofDistinct = {{SqlForm::Count, CountDistinct},
                                                                 {SqlForm::CountValues, CountDistinctValues}};
    const auto& aggregates = list && list->distinct ? ofDistinct : ofAll;
    if (!list || !aggregates.contains(form)) {
        throw Unfoldable((function.name().isEmpty() ? "Its function" : function.name()) +
                         " is not an aggregate that the engine has.");
    }
    const Scalar::Aggregate chosen = aggregates[form];
    const ScalarPtr operand = cellAt(list->column);
    const QString& column = (*input_.names)[list->column];
    if ((chosen == Sum || chosen == Average || chosen == Median) && !operand->proven.isNumber()) {
        throw Unfoldable("The column '" + column + "' is not known to hold numbers. Change its type first.");
    }
    return makeScalar(chosen, {chosen == CountValues ? operand : typedCell(list->column)});
}

ScalarPtr Symbols::typedCell(int column) const {
    if (input_.columns[column].proven == PhysicalType::Opaque) {
        throw Unfoldable("The values in '" + (*input_.names)[column] +
                         "' are not known to be of one type. Change its type first.");
    }
    return cellAt(column);
}

} // namespace millrace::plan
