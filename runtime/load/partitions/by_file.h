#pragma once

#include "runtime/load/partitions/source_partition.h"

namespace millrace::partitions {

/// A query's plan, taken apart into one for each file that it combines. Its host must keep readings.
class FileDivision {
public:
    /// Files of one name are labelled by their paths from `folder`.
    /// With `ordered`, each partition gets a last column that puts the partitions' rows back in order.
    /// Throws a Failure that names the step that needs the rows of several files at once.
    FileDivision(const m::Table& table, const QString& folder, bool ordered);

    const std::vector<SourcePartition>& partitions() const { return partitions_; }
    const m::Stamps& origin() const { return origin_; }

    /// The partition may be that of another evaluation of the query.
    m::TableRef rowsOf(const SourcePartition& partition) const;

private:
    void label(const QString& folder);

    std::vector<SourcePartition> partitions_;
    std::map<QString, std::vector<m::TableRef>> tables_;
    m::Stamps origin_;
};

} // namespace millrace::partitions
