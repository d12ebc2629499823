#pragma once

#include "model/dataflow/dataflow.h"
#include "model/m/references.h"

/// What the names of queries and steps have in common.
namespace millrace {

/// Throws a Failure if no query or step can have this name. `kind` is "query" or "step".
void checkName(const QString& name, const char* kind);

/// For a name that is in use and defined nowhere. Throws a Failure if it looks like one of the library's, which would
/// be hidden. Any other is a broken reference, which defining the name mends.
void checkHidesNoFunction(const QString& name);

/// The reference, written as it was but with another name.
QString renamedReference(const syntax::Reference& reference, const QString& name);

/// `Section1!Name`, which means the query even where a step has the same name.
QString qualified(const Dataflow& dataflow, const QString& query);

} // namespace millrace
