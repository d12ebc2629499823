#pragma once

#include "model/dataflow/query.h"
#include "runtime/query/plan/scalar.h"
#include "runtime/values/table.h"

namespace millrace::m {
class Evaluator;
}

namespace millrace::partitions {

/// The place in a plan where rows are divided by their keys. What lies beneath it is evaluated once, and the steps
/// above it once for each partition.
struct DivisionPoint {
    /// Which steps may lie above it. Each allows those before it too.
    enum class StepsAbove : std::uint8_t { Nothing, Projections, Filters, RowLocalSteps };

    m::TableRef table;
    int depth = 0;
    std::vector<plan::ScalarPtr> inputs; ///< For `Keys::formula`.
    plan::ScalarPtr bookmark;            ///< May be null.

    /// For incremental refresh: a small number for each row, which differs between rows that have different keys.
    plan::ScalarPtr checksum;

    /// Just beneath the lowest row-wise step that the keys can be known before, since only those gain from running
    /// side by side. Throws a Failure for a column that is missing or of the wrong type.
    static DivisionPoint of(const m::Table& top, const Query& query, m::Evaluator& evaluator, StepsAbove above,
                            const std::optional<QStringList>& rowKeys = {});
};

/// Whether reading it again costs only a scan: it folds, and no step of it needs all rows.
bool streams(const m::Table& table);

/// A column of whole numbers that identify rows, and whose ranges would divide all of a table's row-wise steps. Empty
/// if it has none, or no such step.
QString columnForRanges(const m::Table& table);

bool readsCsv(const m::Table& table);

/// Throws a Failure for a filter that fails on all of the first rows, as one with a mistyped name does.
void checkFilters(const DivisionPoint& point, const Partitioning& partitioning);

} // namespace millrace::partitions
