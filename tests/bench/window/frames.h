#pragma once

#include <QJsonArray>

namespace millrace::bench {

/// Zooms and pans the timeline of a run of 100,000 bars, and gives the figures of its frames.
QJsonArray timelineFrames();

} // namespace millrace::bench
