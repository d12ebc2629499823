#pragma once

#include "runtime/query/plan/table_types.h"

#include <QJsonObject>

/// Steps that see one row at a time, as JSON from which Millrace on a worker makes them again.
namespace millrace::spark {

class FormulaReader;

/// A request for the worker, with the `names` of the first step's input, the `steps`, the `functions` that they name
/// and the types of the `results`. Throws a Refusal.
QJsonObject writeSteps(const std::vector<const m::Table*>& steps);

m::TableRef applySteps(const QJsonObject& request, FormulaReader& formulas, m::TableRef input);

} // namespace millrace::spark
