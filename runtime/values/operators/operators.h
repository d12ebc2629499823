#pragma once

#include "runtime/values/value.h"

#include <QStringList>

/// What M's operators do to values.
namespace millrace::m {

Value apply(syntax::UnaryOperator op, const Value& operand);

/// For the operators that evaluate both sides, so not `and`, `or` and `??`.
Value apply(syntax::BinaryOperator op, const Value& left, const Value& right);

/// Whether `left` alone decides `and`, `or` or `??`, and is its result.
bool leftDecides(syntax::BinaryOperator op, const Value& left);

/// The result of one of those that `left` did not decide.
Value applyWithRight(syntax::BinaryOperator op, const Value& left, const Value& right);

bool isShortCircuit(syntax::BinaryOperator op);

/// `value as type`
const Value& assertType(const Value& value, syntax::Assertion type);

/// `target[name]`, `target[[a], [b]]` and `target{selector}`, each with or without `?`.
Value accessField(const Value& target, const QString& name, bool optional);
Value project(const Value& target, const QStringList& names, bool optional);
Value accessItem(const Value& target, const Value& selector, bool optional);

} // namespace millrace::m
