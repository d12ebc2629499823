#pragma once

#include "runtime/connectors/csv/source.h"
#include "runtime/values/context/readings.h"

namespace millrace::csv {

/// The table of a source's rows.
m::TableRef scan(m::Schema schema, std::shared_ptr<const Source> source, const m::Stamps& origin);

/// Null unless the table is such a scan.
std::shared_ptr<const Source> sourceOf(const m::Table& table);

} // namespace millrace::csv
