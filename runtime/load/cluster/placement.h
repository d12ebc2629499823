#pragma once

#include "model/dataflow/dataflow.h"
#include "model/runs/run_record.h"

namespace millrace::cluster {

/// Where a query is to run, by its own setting, else by the run's request, else by its dataflow's.
struct Placement {
    Placement(const Dataflow& dataflow, const Query& query, const RunRequest& request = {});

    RunOn runOn;
    Cluster cluster;
    QString whyNot; ///< Why its settings keep it from the cluster, whatever its steps. Empty if they do not.
};

} // namespace millrace::cluster
