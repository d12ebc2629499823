#pragma once

#include "model/dataflow/period.h"
#include "runtime/values/table.h"

/// A row that the source no longer has in an old period was purged, and is history, or was moved to another date, and
/// must not stand twice. Only a key tells which.
namespace millrace::partitions {

struct RowComparison {
    m::TableRef stored;   ///< What the table has of the old periods in question.
    m::TableRef current;  ///< What it is going to hold from the source, with the same columns.
    m::TableRef previous; ///< All that it has now, which shows whether a key stays with its row.
    QString date;         ///< The column that gives a row's period. The table need not have it.
    QString bookmark;
    Period bucket = Period::Month;
    int oldestInSource = 0; ///< A period's number.
};

/// Such as id, OrderID, order_no or "Invoice number".
bool isNamedAsKey(const QString& name);

/// For a refresh that cannot tell which rows are the same. `doubt` is a sentence.
Failure askForRowKeys(const QString& doubt);

/// Throws a Failure unless the table has these columns, and no two current rows agree in them.
void checkRowKeys(const RowComparison& rows, const QStringList& keys);

/// The column that evidently identifies a row, if the source still has any of the table's rows by it. Otherwise empty.
/// Throws a Failure where a row seems to have moved, and the evidence is too weak to drop its stored copy.
QStringList findRowKeys(const RowComparison& rows);

} // namespace millrace::partitions
