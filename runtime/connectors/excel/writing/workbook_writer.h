#pragma once

#include "runtime/connectors/excel/writing/stored_rows.h"

namespace millrace::excel {

/// The sheet or the table of a workbook that takes a load.
struct WorkbookItem {
    QString name;
    bool isTable = false;

    /// Throws a Failure unless Excel allows the name.
    void checkName() const;
};

/// What a load has to know of a workbook beforehand.
struct WorkbookFacts {
    QStringList sheets;
    QStringList tables;
    bool from1904 = false;
};

/// None for a file that is missing or empty. Raises an M error for one that is no workbook.
WorkbookFacts factsOf(const QString& path);

/// Writes to `scratch` a copy of the workbook at `from` in which the item has these rows. The item, and with an empty
/// `from` the workbook, is created if need be. Paths that start with `scratch` are its to work at. `name` is for
/// messages. Throws a Failure where that would lose or break something of the user's.
void writeWorkbook(const QString& from, const QString& scratch, const QString& name, const WorkbookItem& item,
                   StoredRows& rows);

} // namespace millrace::excel
