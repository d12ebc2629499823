#pragma once

#include "runtime/values/value.h"

namespace millrace::excel {

struct Options {
    bool useHeaders = false;
    bool delayTypes = false;
    bool inferSheetDimensions = false;
    m::Value promoteHeaders; ///< The library's function.
};

/// What Excel.Workbook gives: a row for each sheet, table and named range. A sheet is read when its Data first is.
m::Value readWorkbook(const m::Binary& content, const Options& options);

} // namespace millrace::excel
