#pragma once

#include "model/runs/profile.h"

/// What a run measured of a step or a source, in the same words wherever it shows. `before` is the step before it in
/// its query, and may be null.
namespace millrace::ui {

/// "1.2 s · 36 rows (×3)". A time that the step shares with others has a tilde.
QString stepFigures(const StepRecord& step, const StepRecord* before);

/// The same in sentences, a line each.
QString stepDescription(const StepRecord& step, const StepRecord* before);

/// "12 requests · 4.2 kB · waited 6.0 s".
QString sourceFigures(const SourceRecord& source);

} // namespace millrace::ui
