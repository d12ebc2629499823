#pragma once

#include "runtime/connectors/excel/styles.h"
#include "runtime/connectors/excel/writing/package_editor.h"
#include "runtime/connectors/excel/writing/stored_rows.h"

namespace millrace::excel {

/// The styles of a workbook that is being loaded. One is added only if the workbook has none like it.
class CellStyles {
public:
    explicit CellStyles(PackageEditor& package);

    /// `own` is the style that the user gave the cell's column, or 0. It holds if it shows such a value for what it is.
    int styleOf(const StoredCell& cell, int own);

private:
    int numberFormatOf(CellFormat format);
    int boldFont();
    int find(CellFormat format);

    /// The same style, but with a number format that suits.
    int adapt(int own, CellFormat format);

    PackageEditor& package_;
    QString part_;
    std::vector<FormatKind> ownKinds_;
    std::map<std::pair<CellFormat, int>, int> found_; ///< By the format and the user's style.
};

} // namespace millrace::excel
