#pragma once

#include "runtime/values/table.h"

namespace millrace {

/// An .xlsx file of one sheet, written in flat memory. Throws a Failure for what Excel could not hold.
class WorkbookFile {
public:
    /// `name` is the path that the file will have.
    WorkbookFile(const QString& draft, QString name);
    WorkbookFile(const WorkbookFile&) = delete;
    WorkbookFile& operator=(const WorkbookFile&) = delete;
    ~WorkbookFile();

    /// Throws a Failure if the file at `path` holds anything but the sheet that would take its place.
    static void checkReplaceable(const QString& path);

    /// Row 0 is the header.
    void write(const m::Row& row, qint64 number);

    /// Throws a Failure unless the whole workbook has reached the file.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace millrace
