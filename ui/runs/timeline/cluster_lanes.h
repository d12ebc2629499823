#pragma once

#include "ui/runs/timeline/timeline.h"

namespace millrace::ui {

/// What lies under the bar of an evaluation that ran on a cluster: a lane of its stages, and one of tasks for each
/// worker.
std::vector<Lane> clusterLanes(const RunAnalysis& analysis, int evaluation);

/// Of a lane's marks, the one at a moment, or nearest to it within `toleranceMs`. `share` is the place in the lane's
/// height, from 0 at the top. May be null.
const Mark* markAt(const Detail& detail, double ms, double toleranceMs, double share);

} // namespace millrace::ui
