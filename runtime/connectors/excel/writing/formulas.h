#pragma once

#include <QRect>
#include <QString>

/// Changing the cells that formulas refer to.
namespace millrace::excel {

/// A formula of one row, as it is when it is filled down.
QString filledDown(const QString& formula, int rowsBelow);

/// A table whose last row has moved. As in Excel, a range that spans all of its rows goes on doing so, and a reference
/// to its totals follows them.
struct Resizing {
    QString sheet;
    QRect body; ///< As it was.
    bool hasTotals = false;
    int rowsAdded = 0; ///< Negative if it shrinks.

    enum class Place : std::uint8_t {
        OtherSheet,
        OwnSheet,
        OwnColumn, ///< In a formula that is filled down the table, where only a row with a $ stays put.
    };
    QString inFormula(const QString& formula, Place place) const;

    /// For all that refers to cells in a part of a workbook, or in a piece of one.
    QByteArray inXml(const QByteArray& xml, Place place) const;
};

} // namespace millrace::excel
