#pragma once

#include <QString>

namespace millrace {

/// Writes the sample workspace: its dataflows, their data and their empty stores. Never overwrites a file.
void writeSamples(const QString& folder);

} // namespace millrace
