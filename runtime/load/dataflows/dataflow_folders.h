#pragma once

#include <QString>

/// Changes to a dataflow as an item of its workspace. Both throw a Failure, also while it is being refreshed.
namespace millrace {

/// Takes its history and its staged data along, and returns the new folder.
QString renameDataflow(const QString& folder, const QString& name);

/// Moves it to the system's trash. Its tables and its history stay. Its staged data may take a while to remove, so that
/// is left to `removeOrphanedStaging`.
void deleteDataflow(const QString& folder);

} // namespace millrace
