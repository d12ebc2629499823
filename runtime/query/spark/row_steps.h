#pragma once

#include "runtime/query/plan/formula.h"

/// The last steps of a table, as far as they see one row at a time and need Millrace on the workers: for M that does
/// not fold, searches other tables or hands nested values to a later step, and for expansions that do not fold.
namespace millrace::spark {

/// From the first such step to the table itself. Empty if Spark can do without.
std::vector<const m::Table*> rowStepsOf(const m::Table& table);

bool isExpansion(const m::Table* step);

/// The folded form if the workers can run it, and else the written one.
const plan::ScalarPtr& formForWorkers(const plan::Formula& formula);

/// For steps without an expansion: the same rows by steps that all fold, in which the M is a formula for the workers.
m::TableRef withFormulasForWorkers(const std::vector<const m::Table*>& steps);

} // namespace millrace::spark
