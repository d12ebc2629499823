#pragma once

#include "runtime/languages/kql/terms/term.h"

namespace millrace::kql {

/// An operator between values, such as `+`, `contains` or `in`, whose list follows its left side in `operands`.
/// Throws a Failure for types that it does not take.
Term applyOperator(const QString& op, const Terms& operands);

/// SQL for the items of the dynamic array `{0}`, as a list of JSON. Null for any other value.
inline const QString itemsSql = "CASE WHEN starts_with({0}, '[') THEN json_extract({0}, '$[*]') END";

} // namespace millrace::kql
