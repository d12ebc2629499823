#pragma once

#include "runtime/plan/table.h"

/// M's text is UTF-16, so cutting it can leave half a surrogate pair. No file or database can hold that.
namespace millrace::plan {

/// Raises an error for such text. Any other value passes.
void checkWholeText(const m::Value& value);

/// With that error in place of such text.
TableRef withCheckedText(const m::Table& table);

/// With its text in the storage that holds any value. Only for an evaluation that does not fold.
TableRef withOpaqueText(const m::Table& table);

} // namespace millrace::plan
