#include "ui/runs/timeline/elapsed_time.h"

#include <QDateTime>

namespace millrace::ui {

double elapsedMs(const RunRecord& run) {
    return static_cast<double>(std::max<qint64>(0, run.startedAt.msecsTo(QDateTime::currentDateTimeUtc())));
}

} // namespace millrace::ui
