#pragma once

#include "model/runs/advice/advice.h"

#include <QByteArray>

/// A run as data for other programs.
namespace millrace {

/// What a report is about.
struct ReportedRuns {
    RunPtr run;
    RunPtr before;            ///< The one that it is compared with. May be null.
    std::vector<RunPtr> past; ///< To tell what is unusual.
};

/// A row for each evaluation of these runs. Text that a spreadsheet would take for a formula starts with an apostrophe.
QByteArray csvReport(const std::vector<const RunAnalysis*>& runs);

/// The run record, with its statistics, critical path, advice, setup and samples. `before` may be null.
QByteArray jsonReport(const RunAnalysis& analysis, const RunAnalysis* before, const std::vector<RunPtr>& past = {});

/// Chrome's trace format: a process for each run, and a thread for each evaluation.
QByteArray traceReport(const std::vector<const RunAnalysis*>& runs);

} // namespace millrace
