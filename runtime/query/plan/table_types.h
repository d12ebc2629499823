#pragma once

#include "runtime/values/table.h"

/// What plans say most often of tables.
namespace millrace::plan {

using m::allRows;
using m::Column;
using m::Demand;
using m::PhysicalType;
using m::Proven;
using m::Row;
using m::RowCursor;
using m::Schema;
using m::TableRef;

} // namespace millrace::plan
