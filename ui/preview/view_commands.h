#pragma once

#include "ui/document/editing_session.h"

namespace millrace::ui {

class PreviewPane;

/// Binds the commands that change how a pane shows the selected step, for as long as the pane lives.
void bindViewCommands(const EditingSession& session, PreviewPane& pane);

} // namespace millrace::ui
