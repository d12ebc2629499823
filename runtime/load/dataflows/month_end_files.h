#pragma once

#include <QString>

namespace millrace {

/// Writes the made-up files of the Month end sample into a folder, but for those that are there: six monthly workbooks
/// in `sales`, one with its sheet renamed; a customer list with misspelt names; and a report with a sheet of notes.
void writeMonthEndFiles(const QString& folder);

} // namespace millrace
