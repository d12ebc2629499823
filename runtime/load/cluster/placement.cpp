#include "runtime/load/cluster/placement.h"

#include "model/dataflow/settings.h"

namespace millrace::cluster {
namespace {

RunOn runOnFor(const Dataflow& dataflow, const Query& query, const RunRequest& request) {
    const RunOn usual =
        std::max(dataflow.settings().runOn(), request.cluster.isEmpty() ? RunOn::Machine : RunOn::Cluster);
    const RunOn chosen = query.runOn.value_or(request.requiresCluster ? RunOn::OnlyCluster : usual);
    return chosen == RunOn::Cluster && request.requiresCluster ? RunOn::OnlyCluster : chosen;
}

QString obstacleTo(const Query& query, const RunRequest& request, const Cluster& cluster) {
    if (cluster.url.isEmpty()) {
        return "No cluster is named. Give its Livy address in Options > Scale, or with --cluster.";
    }
    if (!request.fold) {
        return "--no-fold runs each step row by row.";
    }
    if (query.partitioning) {
        return "It is loaded in partitions or incrementally, and the cluster loads a table whole.";
    }
    if (query.requiresFastCopy) {
        return "It requires Fast Copy, which runs on this machine.";
    }
    const auto isDelta = [](const Destination& each) { return each.kind == Destination::Kind::DeltaTable; };
    return std::ranges::all_of(query.destinations, isDelta)
               ? QString()
               : "The cluster loads Delta tables, and no file or database.";
}

} // namespace

Placement::Placement(const Dataflow& dataflow, const Query& query, const RunRequest& request)
    : runOn(runOnFor(dataflow, query, request)),
      cluster{request.cluster.isEmpty() ? dataflow.settings().cluster().url : request.cluster,
              dataflow.settings().cluster().program},
      whyNot(obstacleTo(query, request, cluster)) {}

} // namespace millrace::cluster
