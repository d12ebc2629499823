#pragma once

#include "runtime/platform/files.h"

/// A workspace's staged data, with a folder for each dataflow. Only the holder of a dataflow's lock touches its folder.
namespace millrace {

/// What a refresh holds, so that a dataflow has one at a time. Null if another has it.
std::unique_ptr<platform::FileLock> lockDataflow(const QString& dataflowFolder);

/// In bytes.
qint64 stagingSize(const QString& workspace);

/// The names of the dataflows whose staged data has to stay.
struct KeptStaging {
    QStringList beingRefreshed;
    QStringList readByOthers; ///< Through PowerPlatform.Dataflows, which has nothing else to read.
};

KeptStaging clearStaging(const QString& workspace);

/// Removes the data of the dataflows that no longer exist.
void removeOrphanedStaging(const QString& workspace);

} // namespace millrace
