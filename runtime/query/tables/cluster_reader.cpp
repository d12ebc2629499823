#include "runtime/query/tables/cluster_reader.h"

#include "runtime/query/plan/nodes.h"
#include "runtime/values/context/turn.h"

namespace millrace::plan {

ClusterReader* clusterReaderFor(const m::Table& table) {
    const Node& node = table.node();
    // A step that does not fold runs here, and asks for its input in turn.
    if (m::host().cluster == nullptr || node.bulkBytes <= ClusterReader::mostBytesHere || node.isOfGroup ||
        (!node.folds() && !node.inputs.empty())) {
        return nullptr;
    }
    m::needEvaluator();
    return m::host().cluster;
}

} // namespace millrace::plan
