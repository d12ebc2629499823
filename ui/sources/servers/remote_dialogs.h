#pragma once

#include "ui/document/editing_session.h"

class QWidget;

/// Get data for files on a server. Each downloads a copy, and hands it to the dialog for files.
namespace millrace::ui {

void openWebDialog(EditingSession& session, QWidget* parent);
void openAzureDialog(EditingSession& session, QWidget* parent);

} // namespace millrace::ui
