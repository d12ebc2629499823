#include "ui/kit/charts/duration_ticks.h"

#include "model/wording.h"

namespace millrace::ui {

QString tickText(double ms, double axisMs, double stepMs) {
    if (ms == 0) {
        return "0";
    }
    if (axisMs < 1000) {
        return QString::number(ms) + " ms";
    }
    const bool rounds = stepMs < (ms < 3'600'000 ? 1000 : 60'000);
    return axisMs < 120'000 || rounds ? QString::number(ms / 1000, 'g', 10) + " s" : durationText(ms);
}

} // namespace millrace::ui
