#pragma once

#include "model/runs/run_record.h"

namespace millrace {

class Dataflow;

RunSetup setupOf(const Dataflow& dataflow);

/// Every setting of the run as a whole, in words: the dataflow's, and those that it was started with.
QMap<QString, QString> settingsOf(const RunRecord& run);

/// In words, for a setting that a run does not list.
QString defaultOf(const QString& setting);

} // namespace millrace
