#pragma once

#include "ui/document/editing_session.h"

class QWidget;

namespace millrace::ui {

/// Searches the M of all queries, and if asked their results too. Choosing a hit selects its step.
void openSearchDialog(Document& document, const SharedPreviewer& previewer, QWidget* parent);

} // namespace millrace::ui
