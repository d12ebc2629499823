#pragma once

#include "runtime/connectors/excel/writing/formulas.h"
#include "runtime/connectors/excel/writing/sheet_editor.h"

namespace millrace::excel {

/// Fits a query's columns to a table of a workbook. The table's own stay where they are, since formulas rely on that,
/// and new ones come after them.
class TableLayout {
public:
    struct Column {
        QString name;
        qsizetype source = -1; ///< Among the query's. Without one, the column has a formula.
        QString formula;
        bool isNew = false;
        bool isArray = false; ///< Its formula is entered as an array formula in each cell.
    };

    /// `table` is the element of its part. Throws a Failure if it has a column that would be left without values.
    TableLayout(const QDomElement& table, const QStringList& names);

    const std::vector<Column>& columns() const { return columns_; }
    bool hasHeader() const { return hasHeader_; }

    /// Of the table as it is.
    QRect body() const { return body_; }
    QRect totals() const { return hasTotals_ ? QRect(body_.left(), body_.bottom() + 1, body_.width(), 1) : QRect(); }

    /// Makes the table's part describe that many rows, and gives the area of it all.
    QRect resize(int rows);

    /// For the formulas of its columns and totals.
    void follow(const Resizing& resizing);

private:
    QDomElement table_;
    bool hasHeader_;
    bool hasTotals_;
    QRect body_;
    std::vector<Column> columns_;
};

} // namespace millrace::excel
