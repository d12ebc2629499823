#pragma once

#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/table_types.h"

#include <QScopedValueRollback>

namespace millrace::plan {

/// Some steps need rows before the plan is whole, as a pivot needs the names of its columns. If they come from big
/// files, a cluster computes them, and this machine gets only the result.
class ClusterReader {
public:
    /// Files up to this size are read here.
    static constexpr qint64 mostBytesHere = 4'000'000;

    virtual ~ClusterReader() = default;

    virtual RowCursor open(const m::Table& table, Demand demand) = 0;
    virtual std::int64_t count(const m::Table& table) = 0;
};

/// The current evaluation's, if all rows of the table are for it to compute. Otherwise null.
ClusterReader* clusterReaderFor(const m::Table& table);

/// Calls `read`, which leaves nothing to a cluster.
template <typename Read>
auto readingHere(const Read& read) {
    const QScopedValueRollback<ClusterReader*> here(m::host().cluster, nullptr);
    return read();
}

} // namespace millrace::plan
