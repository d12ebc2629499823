#pragma once

#include "ui/editor/workbench.h"

class QWidget;

/// Get data for files on a server. Each downloads a copy, and hands it to the dialog for files.
namespace millrace::ui {

void openWebDialog(Workbench& workbench, QWidget* parent);
void openAzureDialog(Workbench& workbench, QWidget* parent);

} // namespace millrace::ui
