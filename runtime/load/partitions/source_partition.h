#pragma once

#include "runtime/query/export/export.h"

namespace millrace::partitions {

inline constexpr int remainderKey = -1;

/// One partition as the source has it now. It holds nothing of an evaluator.
struct SourcePartition {
    QString label;
    int key = remainderKey; ///< A period's, range's or filter's number.
    QString file;
    qint64 size = 0;     ///< Its rows or its bytes. It compares only with those of the same query.
    QString changeStamp; ///< Changes when its rows do. Empty if nothing tells.
    QString rowsStamp;   ///< For incremental refresh. Changes when a row comes, goes or moves to another day.

    std::optional<plan::StagedTable> split; ///< Its rows, if the source was read once for all.
    bool isEmpty = false;                   ///< That reading found none.
};

/// Throws a Failure for more than a query may have.
void checkCount(qint64 partitions);

Failure nestedValues();

m::TableRef noRows(const m::Schema& schema);

} // namespace millrace::partitions
