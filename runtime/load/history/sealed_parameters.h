#pragma once

#include <QString>

#include <vector>

/// The values that a run was given, kept for its retry. They are encrypted with a key that lies in the user's own
/// configuration, so a copy of the workspace gives none of them away.
namespace millrace::history {

using Parameters = std::vector<std::pair<QString, QString>>;

/// Empty if there are none, or if the user can have no key.
QByteArray seal(const Parameters& parameters);

/// Empty unless they were sealed with this user's key.
Parameters unseal(const QByteArray& sealed);

} // namespace millrace::history
