#pragma once

#include "model/runs/profile.h"

#include <QJsonObject>

namespace millrace {

/// The fields `spentMs`, `steps` and `sources` of an evaluation in the run record.
QJsonObject summaryToJson(const Profile& profile);

/// All of it, for the history.
QJsonObject toJson(const Profile& profile);
Profile profileFromJson(const QJsonObject& json);

} // namespace millrace
