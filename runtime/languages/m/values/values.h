#pragma once

#include "runtime/query/evaluator/library.h"

/// The families that work on values of any kind, on records, on types and on functions.
namespace millrace::m {

void addRecordFunctions(Library& library);
void addTypeFunctions(Library& library);

/// Function, Expression, RowExpression, Error and Diagnostics.
void addEvaluationFunctions(Library& library);

/// Value.ReplaceType. A record or a table takes its names from the type, by position.
Value replaceType(const Value& value, const Value& type);

} // namespace millrace::m
