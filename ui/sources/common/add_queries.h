#pragma once

#include "model/edits/query_edits.h"
#include "ui/document/document.h"

namespace millrace::ui {

/// One undoable edit, which selects the last of them. A name that is taken gets a number. Throws Failure.
void addQueries(Document& document, const std::vector<NewQuery>& queries);

} // namespace millrace::ui
