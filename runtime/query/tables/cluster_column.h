#pragma once

#include "runtime/values/table.h"

namespace millrace::plan {

/// The cells of a table of one column that a cluster computes. The cluster also finds their sum, their distinct values
/// and the like, and combines the tables of files, so that they need not all come here.
m::Value makeClusterColumn(const m::Table& column);

} // namespace millrace::plan
