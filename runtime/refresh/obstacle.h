#pragma once

#include "model/runs/run_record.h"
#include "runtime/m/evaluator/queries.h"

namespace millrace {

/// The first step that takes the rows of files out of the engine, or else the only one that keeps a query that is big
/// enough from Fast Copy. The query must have been evaluated to a table.
std::optional<Obstacle> findObstacle(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query);

} // namespace millrace
