#pragma once

#include <QString>

namespace millrace::ui {

/// The label of a tick, in the unit that suits an axis of that length with ticks that far apart.
QString tickText(double ms, double axisMs, double stepMs);

} // namespace millrace::ui
