#pragma once

#include "ui/document/document.h"

class QWidget;

namespace millrace::ui {

/// Makes a function of the selected query and the parameters that it uses.
void openCreateFunctionDialog(Document& document, QWidget* parent);

/// Calls the selected function in a new query.
void openInvokeDialog(Document& document, QWidget* parent);

} // namespace millrace::ui
