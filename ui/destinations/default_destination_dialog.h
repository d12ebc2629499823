#pragma once

class QWidget;

namespace millrace::ui {

class Document;

/// Asks which store new queries are to load into, and makes that edit.
void openDefaultDestinationDialog(Document& document, QWidget* parent);

} // namespace millrace::ui
