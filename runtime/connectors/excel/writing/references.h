#pragma once

#include "runtime/connectors/excel/writing/formulas.h"
#include "runtime/connectors/excel/writing/package_editor.h"

namespace millrace::excel {

/// Makes a workbook's names, charts, sources of pivot tables and sheets follow a table, but for its own sheet.
void followElsewhere(PackageEditor& package, const Resizing& resizing, const QString& ownSheetPart);

} // namespace millrace::excel
