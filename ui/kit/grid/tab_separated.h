#pragma once

#include "runtime/load/preview/preview.h"

namespace millrace::ui {

/// Cells as a spreadsheet pastes them. Null is an empty field. A lone cell is its text as it is.
QString tabSeparated(const Preview& preview, const std::vector<int>& rows, const std::vector<int>& columns,
                     bool withHeadings);

} // namespace millrace::ui
