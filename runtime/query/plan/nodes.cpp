#include "runtime/query/plan/nodes.h"

namespace millrace::plan {

Demand inputDemand(const Node& node, Demand demand) {
    if (const auto* slice = node.as<Slice>()) {
        const Demand taken = std::min(demand, slice->take);
        return taken > allRows / 2 ? allRows : slice->skip + taken;
    }
    return node.as<Project>() || node.as<Index>() || node.as<Append>() || node.as<FillDown>() ? demand : allRows;
}

} // namespace millrace::plan
