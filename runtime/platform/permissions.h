#pragma once

#include <QString>

namespace millrace::platform {

/// Takes all rights to a file or a folder from the group and from others. Does nothing if it is missing or not ours.
void restrictToOwner(const QString& path);

} // namespace millrace::platform
