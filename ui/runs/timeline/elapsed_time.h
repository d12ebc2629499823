#pragma once

#include "model/runs/run_record.h"

namespace millrace::ui {

/// Milliseconds since the run started, by this machine's clock.
double elapsedMs(const RunRecord& run);

} // namespace millrace::ui
