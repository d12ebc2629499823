#pragma once

#include <QString>

#include <optional>

namespace millrace::platform {

/// Tells a live process apart from any other that had or will have its id. Empty if there is no such process.
std::optional<QString> processIdentity(qint64 process);

/// The file that starts this program. In the tarball, that is its launcher.
QString programPath();

/// Shows Qt where the tarball has its plug-ins. Qt forgets that when an application object ends.
void useBundledPlugins();

/// Asks a refresh in another process to cancel.
void requestCancel(qint64 process);

/// Has the system end this process when the one that started it ends.
void endWithParent();

/// The CPU time of all threads of this process so far.
double cpuMilliseconds();

/// The memory that this process holds now.
qint64 residentBytes();

} // namespace millrace::platform
