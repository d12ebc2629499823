#pragma once

#include "model/dataflow/dataflow.h"
#include "runtime/load/partitions/retention.h"
#include "runtime/load/partitions/source_partition.h"

namespace millrace::partitions {

/// A partition in one refresh.
struct Task {
    SourcePartition source;
    QString fingerprint;
    bool loads = true;   ///< Otherwise the tables keep what they have of it.
    QString compared;    ///< As State::compared.
    bool merges = false; ///< It is history that the source has changed, so the tables keep those rows that it has lost.
    bool onlyCompared = false; ///< It has not concluded, and is read only to see whether rows have moved there.
};

/// Decides which partitions a refresh loads, and which its tables keep.
struct Selection {
    const Query& query;
    std::vector<const TablePartitions*> tables;
    QStringList chosen; ///< Full names.
    bool full = false;
    std::optional<Retention> retention; ///< Set for an incremental refresh.

    /// Changes with everything that all partitions depend on. Empty if they must all be loaded.
    QString signature;

    /// A stored partition that is not among them is removed. With `all`, there is one for each partition, even if no
    /// table gets it. Throws a Failure if what is chosen cannot be loaded alone.
    std::vector<Task> tasks(std::vector<SourcePartition> partitions, bool all) const;
};

/// A digest of the M of a query and of all that it uses, and of the settings that shape its rows.
QString queryDigestOf(const Dataflow& dataflow, const Query& query);

/// Of that, its columns, and what evaluating it has read.
QString signatureOf(const Dataflow& dataflow, const Query& query, const m::Table& table, const m::Stamps& reads);

} // namespace millrace::partitions
