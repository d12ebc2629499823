#include "runtime/query/folding/group_symbols.h"

#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/folding/symbols.h"
#include "runtime/query/plan/list_routines.h"

namespace millrace::plan {
namespace {

using m::SqlForm;
using enum Scalar::Aggregate;

/// Its amounts have 19 digits at most, so their sum is as exact in M's 28 digits as in the engine's 38.
bool isMoney(const m::Column& column) {
    return column.proven == Proven(PhysicalType::Decimal, 4) && column.type.type().claim == "Currency.Type";
}

bool isNumber(const Symbol& symbol, double number) {
    const m::Value* known = knownValue(symbol);
    return known != nullptr && known->is(m::Kind::Number) && known->real() == number;
}

std::optional<Symbol> firstRowOf(const Symbol& rows) {
    if (const auto* sorted = std::get_if<SortedGroup>(&rows)) {
        return GroupRow{sorted->descending ? AtGreatest : AtLeast, sorted->column};
    }
    return std::holds_alternative<WholeSymbol>(rows) ? std::optional(GroupRow{First}) : std::nullopt;
}

} // namespace

std::optional<Symbol> GroupSymbols::field(const Symbol& target, const QString& name, bool optional) const {
    const auto* row = std::get_if<GroupRow>(&target);
    const int column = input_.names->find(name);
    if (row != nullptr && column >= 0) {
        return makeScalar(row->which, row->which >= AtLeast ? std::vector{cellAt(column), cellAt(row->key)}
                                                            : std::vector{cellAt(column)});
    }
    if (!std::holds_alternative<WholeSymbol>(target)) {
        return std::nullopt;
    }
    return column >= 0 ? Symbol(GroupColumn{column})
                       : constant(optional ? m::Lazy() : m::Lazy::failed(m::missingColumn(name)));
}

std::optional<Symbol> GroupSymbols::item(const Symbol& target, const Symbol& selector) const {
    const auto* list = std::get_if<GroupColumn>(&target);
    if (!isNumber(selector, 0)) {
        return std::nullopt;
    }
    return list && !list->distinct ? makeScalar(First, {cellAt(list->column)}) : firstRowOf(target);
}

Symbol GroupSymbols::asList(const Symbol& symbol) const {
    const auto* list = std::get_if<GroupColumn>(&symbol);
    if (list == nullptr) {
        return symbol;
    }
    const Scalar::Routine same{SameList(), {}, input_.columns[list->column].proven};
    const ScalarPtr all = makeScalar(same, {makeScalar(Items, {cellAt(list->column)})});
    return list->distinct ? plan::call((*m::host().library)["List.Distinct"], {all}) : all;
}

std::optional<Symbol> GroupSymbols::call(const m::Value& function, const std::vector<Symbol>& arguments) const {
    const SqlForm form = function.function().traits().sql;
    if (arguments.empty()) {
        return std::nullopt;
    }
    const auto* list = std::get_if<GroupColumn>(arguments.data());
    return list ? ofColumn(form, *list, std::span(arguments).subspan(1)) : ofRows(form, arguments);
}

std::optional<Symbol> GroupSymbols::ofColumn(SqlForm form, GroupColumn list, std::span<const Symbol> more) const {
    const ScalarPtr operand = cellAt(list.column);
    if (more.size() == 1 && !list.distinct && form == SqlForm::Sum && isMoney(input_.columns[list.column]) &&
        isNumber(more[0], 1)) {
        return makeScalar(DecimalSum, {operand});
    }
    static const QHash<SqlForm, Scalar::Aggregate> ofAll = {{SqlForm::CountValues, CountValues},
                                                            {SqlForm::Sum, Sum},
                                                            {SqlForm::Average, Average},
                                                            {SqlForm::Median, Median},
                                                            {SqlForm::Min, Min},
                                                            {SqlForm::Max, Max},
                                                            {SqlForm::First, First},
                                                            {SqlForm::Last, Last},
                                                            {SqlForm::Count, Count}};
    static const QHash<SqlForm, Scalar::Aggregate> ofDistinct = {{SqlForm::Count, CountDistinct},
                                                                 {SqlForm::CountValues, CountDistinctValues}};
    const auto& aggregates = list.distinct ? ofDistinct : ofAll;
    if (more.empty() && form == SqlForm::Distinct) {
        return GroupColumn{list.column, true};
    }
    if (!more.empty() || !aggregates.contains(form)) {
        return std::nullopt;
    }
    const Scalar::Aggregate chosen = aggregates[form];
    if (chosen == Count) {
        return makeScalar(Count);
    }
    const bool takesAny = chosen == CountValues || chosen == First || chosen == Last;
    const bool needsNumbers = chosen == Sum || chosen == Average || chosen == Median;
    if (!takesAny && (needsNumbers ? !operand->proven.isNumber() : operand->proven == PhysicalType::Opaque)) {
        return std::nullopt;
    }
    return makeScalar(chosen, {operand});
}

std::optional<Symbol> GroupSymbols::ofRows(SqlForm form, const std::vector<Symbol>& arguments) const {
    const bool whole = std::holds_alternative<WholeSymbol>(arguments[0]);
    if (arguments.size() == 1) {
        const auto isTyped = [](const m::Column& column) { return column.proven != PhysicalType::Opaque; };
        if (whole && (form == SqlForm::RowCount || form == SqlForm::Count)) {
            return makeScalar(Count);
        }
        if (whole && form == SqlForm::DistinctRows && input_.size() > 0 &&
            std::ranges::all_of(input_.columns, isTyped)) {
            return DistinctRows{};
        }
        if (std::holds_alternative<DistinctRows>(arguments[0]) && form == SqlForm::RowCount) {
            std::vector<ScalarPtr> cells;
            for (int column = 0; column < input_.size(); ++column) {
                cells.push_back(cellAt(column));
            }
            return makeScalar(CountDistinct, cells);
        }
        if (whole && form == SqlForm::LastRow) {
            return GroupRow{Last};
        }
        return form == SqlForm::FirstRow ? firstRowOf(arguments[0]) : std::nullopt;
    }
    const bool orders = form == SqlForm::SortRows || form == SqlForm::GreatestRow || form == SqlForm::LeastRow;
    const auto order = whole && orders && arguments.size() == 2 ? namedOrderOf(arguments[1]) : std::nullopt;
    const int column = order && order->size() == 1 ? input_.names->find(order->front().column) : -1;
    if (column < 0 || input_.columns[column].proven == PhysicalType::Opaque) {
        return std::nullopt;
    }
    const SortedGroup sorted{column, order->front().descending != (form == SqlForm::GreatestRow)};
    return form == SqlForm::SortRows ? sorted : firstRowOf(sorted);
}

} // namespace millrace::plan
