#pragma once

#include "ui/document/document.h"

/// Unsaved work, kept in the user's own data folder: it is nobody else's, and the workspace may be read-only.
namespace millrace::ui {

struct UnsavedWork {
    Dataflow dataflow;
    std::optional<Draft> draft;
    DataflowFiles saved; ///< What the work started from.
};

void writeRecovery(const UnsavedWork& work);
void removeRecovery(const Dataflow& dataflow);

/// Empty if nothing was kept for this dataflow's folder, or if it cannot be read.
std::optional<UnsavedWork> readRecovery(const Dataflow& dataflow);

} // namespace millrace::ui
