#pragma once

#include "model/dataflow/metadata.h"
#include "model/dataflow/query.h"
#include "model/m/document.h"

namespace millrace {

/// The queries of a section document, with their roles, steps, references and settings.
std::vector<Query> readQueries(const syntax::Document& document, const Metadata& metadata);

/// The function that is a query's value, or null. Sees through metadata and Value.ReplaceType, with which people
/// document their functions.
const syntax::Function* functionOf(const syntax::Expression& value);

/// Whether the syntax alone tells that a query gives a list, a record or a single value.
bool isPlainlyNoTable(const syntax::Expression& value);

} // namespace millrace
