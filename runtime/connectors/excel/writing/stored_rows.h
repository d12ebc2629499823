#pragma once

#include "runtime/values/table.h"

#include <QFile>

namespace millrace::excel {

/// How a cell is shown.
enum class CellFormat : std::uint8_t { General, Money, Percentage, Date, DateTime, Time, Elapsed, Heading };

/// A value as a sheet holds it.
struct StoredCell {
    enum class Type : std::uint8_t { Blank, Number, Logical, Text };

    Type type = Type::Blank;
    CellFormat format = CellFormat::General;
    QByteArray xml; ///< Its digits, or its escaped text.

    static StoredCell heading(const QString& name);
};

/// The rows of a load, kept in a file until it is known where in the workbook they go. Throws a Failure for what Excel
/// could not hold.
class StoredRows {
public:
    /// `name` is that of the workbook, for messages. Its calendar may start in 1904.
    StoredRows(const QString& path, QString name, const m::Schema& schema, bool from1904);

    void add(const m::Row& row);

    const QStringList& columns() const { return columns_; }
    int count() const { return count_; }

    /// Calls `take` with each row.
    void read(const std::function<void(const std::vector<StoredCell>&)>& take);

private:
    StoredCell cellOf(const m::Value& value, qsizetype column) const;
    void check(bool done) const;

    QFile file_;
    QString name_;
    QStringList columns_;
    std::vector<CellFormat> numberFormats_;
    bool from1904_;
    int count_ = 0;
};

} // namespace millrace::excel
