#pragma once

#include "model/runs/run_record.h"

#include <QJsonObject>

namespace millrace {

/// The run record that `refresh --json` prints.
QJsonObject toJson(const EvaluationRecord& evaluation);
QJsonObject toJson(const RunRecord& run);

/// The parts that it leaves out, for the history and the JSON report. A missing key reads as its default.
QJsonObject toJson(const EvaluationDetails& details);
QJsonObject toJson(const RunRequest& request);
QJsonObject toJson(const RunSetup& setup);
EvaluationDetails detailsFromJson(const QJsonObject& json);
RunRequest requestFromJson(const QJsonObject& json);
RunSetup setupFromJson(const QJsonObject& json);

} // namespace millrace
