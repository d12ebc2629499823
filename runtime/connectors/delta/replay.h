#pragma once

#include "runtime/connectors/delta/log.h"

namespace millrace::delta {

/// The state that a table's log leads to, from its newest sound checkpoint on. Leaves `fields` empty.
/// Throws a Failure that names an entry that is missing, damaged or cut short.
Snapshot replayLog(const QString& folder, std::shared_ptr<Engine> engine);

} // namespace millrace::delta
