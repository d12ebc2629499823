#pragma once

#include "ui/runs/timeline/timeline.h"

#include <QSet>

/// What a bar opens into: a lane for each of its steps, for its writing, and for each source and request.
namespace millrace::ui {

/// Empty for an evaluation that recorded none of them.
std::vector<Lane> detailLanes(const RunAnalysis& analysis, int evaluation);

/// With those lanes under the bars of these evaluations. Only lanes by query open.
TimelinePtr withOpened(const TimelinePtr& timeline, const QSet<int>& evaluations);

} // namespace millrace::ui
