#pragma once

#include "runtime/query/tables/operations.h"
#include "runtime/values/operators/comparison.h"

namespace millrace::m {

/// The aggregates of a grouping, for the kinds of group that only row-wise code can find.
class Aggregates {
public:
    /// `specifications` is `{{name, function, type}, ...}`, and `members` describes the rows of a group.
    Aggregates(const Value& specifications, m::Schema members);

    const std::vector<plan::Output>& outputs() const { return outputs_; }

    /// The key columns and then the aggregates.
    m::Schema schema(const std::vector<int>& keys) const;
    m::Row rowOf(const Key& key, std::vector<m::Row> members) const;

    /// A row for each group. The two lists go together.
    m::RowCursor rowsOf(std::vector<Key> keys, std::vector<std::vector<m::Row>> groups) const;

private:
    std::vector<plan::Output> outputs_;
    m::Schema members_;
};

} // namespace millrace::m
