#pragma once

#include "ui/document/document.h"

class QWidget;

namespace millrace::ui {

/// Names and describes a step, or with no step a query, as one edit.
void openPropertiesDialog(Document& document, const StepRef& place, QWidget* parent);

} // namespace millrace::ui
