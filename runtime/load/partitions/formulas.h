#pragma once

#include "runtime/languages/m/standard.h"
#include "runtime/query/plan/formula.h"
#include "runtime/query/tables/operations.h"

/// Short forms for the formulas that divide and survey rows.
namespace millrace::partitions {

inline plan::ScalarPtr number(double value) {
    return plan::constant(m::Value(value));
}

inline plan::ScalarPtr builtin(const char* name, std::vector<plan::ScalarPtr> arguments) {
    return plan::call(m::standardLibrary()[name], std::move(arguments));
}

inline plan::ScalarPtr operation(syntax::BinaryOperator op, const plan::ScalarPtr& left, const plan::ScalarPtr& right) {
    return plan::makeScalar(plan::Scalar::Binary{op}, {left, right});
}

inline plan::ScalarPtr otherwise(const plan::ScalarPtr& attempt, const plan::ScalarPtr& fallback) {
    return plan::makeScalar(plan::Scalar::Try{}, {attempt, fallback});
}

inline plan::Output output(const QString& name, const plan::ScalarPtr& value) {
    return {name, m::primitiveType(m::Kind::Any), value};
}

/// A list function of one column of a group.
inline plan::Output aggregate(const char* function, const QString& column) {
    const plan::ScalarPtr cells =
        builtin("Table.Column", {plan::makeScalar(plan::Scalar::Whole{}), plan::constant(m::Value(column))});
    return output(function + column, builtin(function, {cells}));
}

/// The rows whose key passes a test.
inline m::TableRef rowsWhere(const m::Table& table, const plan::ScalarPtr& key, const std::function<bool(int)>& test) {
    m::Signature signature = m::Signature::of({"key"});
    signature.result = {m::Kind::Logical};
    const auto passes = [test](m::Arguments given) -> m::Value { return test(int(given[0].integer())); };
    return plan::filter(table, plan::call(m::makePureFunction(signature, passes), {key}));
}

} // namespace millrace::partitions
