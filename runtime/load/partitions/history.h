#pragma once

#include "runtime/load/partitions/retention.h"
#include "runtime/load/partitions/row_keys.h"

namespace millrace {
class TableTarget;
}

/// The rows that have left the window of an incremental refresh, which may exist nowhere but in the table.
namespace millrace::partitions {

/// A period of history that both the table and, once, the source had, and in which they now differ.
struct ChangedPeriod {
    const Stored* stored = nullptr;
    m::TableRef storedRows;
    m::TableRef loadedRows; ///< Null if the source has none.
    qint64 loadedCount = 0;
};

/// What such a period is going to hold.
struct MergedPeriod {
    bool takesLoaded = false;
    m::TableRef keptRows; ///< Those of the stored ones that stay. May be null.
};

/// With a key, a period holds the source's rows, and those that the source has nowhere. Without one, it holds the
/// source's unless they are fewer. `keys` is as Settings::rowKeys. Without them, a doubt throws a Failure.
std::vector<MergedPeriod> mergePeriods(const std::vector<ChangedPeriod>& periods, const RowComparison& all,
                                       const std::optional<QStringList>& keys, const Retention& retention);

/// The rows of data files that a table has or is about to take, in these columns.
m::TableRef rowsIn(const QStringList& files, const std::vector<delta::Field>& fields,
                   const std::shared_ptr<Engine>& engine);

/// The name that a query's column has in its destination.
QString destinationName(const QString& column, const std::vector<ColumnMapping>& mappings);

/// For a load that is not incremental, once it has written its rows. Throws a Failure if it would replace history that
/// it does not have.
void refuseLossOfHistory(const TableTarget& target, const std::vector<ColumnMapping>& mappings);

} // namespace millrace::partitions
