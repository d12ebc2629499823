#pragma once

#include "runtime/values/table.h"

namespace millrace::plan {

/// The rows of `files` are files, and its `column` holds a table read from each. If a cluster's workers are to read
/// them, this gives the first of those tables, and reads no other. It is null without a cluster, if that can scan the
/// files, and if they are so small that they are sooner read here.
m::TableRef sampleForWorkers(const m::Table& files, int column);

} // namespace millrace::plan
