#pragma once

#include "model/dataflow/dataflow.h"

namespace millrace {

/// Throws a Failure if the dataflow has no millrace.json, where the keys of an upsert stand, though the Delta table in
/// `folder` was last loaded by one.
void refuseLostKeys(const Dataflow& dataflow, const QString& folder);

} // namespace millrace
