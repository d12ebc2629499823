#pragma once

#include "model/kql/chart.h"

namespace millrace::ui {

/// As PNG, SVG or PDF, by the end of the file's name, and whole or not at all. Throws a Failure.
void writeChart(const kql::Chart& chart, const QString& file);

} // namespace millrace::ui
