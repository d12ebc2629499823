#pragma once

#include "model/runs/exports/exports.h"
#include "model/runs/run_record.h"

namespace millrace::kql {
struct Chart;
}

namespace millrace::ui {

/// Opens the window on a workspace or a dataflow, or on the welcome page if `path` is empty. Returns the exit status.
int runWindow(int& argc, char** argv, const QString& path);

/// Draws a report off the screen, in the light theme. Call it on the main thread, with no application object.
void writeReportWithoutDisplay(const ReportedRuns& runs, bool bySlot, const QString& file);

/// The same for the chart of a KQL query.
void writeChartWithoutDisplay(const kql::Chart& chart, const QString& file);

} // namespace millrace::ui
