#pragma once

#include "model/runs/advice/what_if.h"

namespace millrace {

/// What is known of a dataflow's duration at each limit.
struct LimitFindings {
    qint64 run = 0; ///< The one that was replayed.
    std::vector<Estimate> curve;
    std::vector<Estimate> runs; ///< Refreshes of the same queries.
    std::vector<Trial> trials;
    int evaluations = 1;
};

/// The estimate comes from the last refresh of all queries that succeeded, and passes through what was measured.
/// Throws a Failure.
LimitFindings limitFindings(const QString& workspace, const QString& dataflow);

} // namespace millrace
