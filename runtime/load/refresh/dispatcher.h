#pragma once

#include "runtime/load/refresh/evaluation.h"

namespace millrace {

/// Drives the scheduler with a thread for each running evaluation, until all have ended. If it throws, the run's host
/// is first asked to stop through `ending`.
void dispatch(const RunContext& run, std::optional<int> limit, std::stop_source& ending,
              const std::function<void(const RunRecord&)>& onProgress);

} // namespace millrace
