#pragma once

#include "runtime/query/engine/statement.h"
#include "runtime/query/plan/nodes.h"

#include <map>
#include <set>

namespace millrace::plan {

/// How a join was written, which may be wider than its kind so that faulted rows are kept.
struct WrittenJoin {
    bool outerLeft = false;
    bool outerRight = false;
    bool isFiltered = false;
};

/// What is known of how a plan became one statement.
struct WrittenPlan {
    std::set<const Node*> fed; ///< Whose rows come through a feed.
    std::map<const Node*, WrittenJoin> joins;
};

using NodeRows = std::map<const Node*, qint64>;

/// The rows of a plan's nodes, from the profile of its statement, which gave `resultRows`. The engine moves filters and
/// reorders joins, so a node has a count only where an operator is known to have given the same rows.
NodeRows rowsFromOperators(const Node& root, const WrittenPlan& written, const engine::Operator& profile,
                           qint64 resultRows);

} // namespace millrace::plan
