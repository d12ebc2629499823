#pragma once

#include "model/runs/run_record.h"
#include "runtime/languages/m/queries.h"

namespace millrace {

/// The first step that takes the rows of files out of the engine, or else the only one that keeps a query that is big
/// enough from Fast Copy. The query must have been evaluated to a table.
std::optional<BlockingStep> findBlockingStep(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

} // namespace millrace
