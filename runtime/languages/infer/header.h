#pragma once

#include "runtime/languages/infer/forms.h"
#include "runtime/values/table.h"

namespace millrace::infer {

/// Which of the first rows holds the names of the columns, from 1. 0 if the first row is data already.
int findHeaderRow(const std::vector<m::Row>& rows, const std::vector<const text::Culture*>& cultures);

} // namespace millrace::infer
