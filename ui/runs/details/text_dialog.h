#pragma once

#include <QString>

class QWidget;

namespace millrace::ui {

/// Shows a log or SQL, to read and copy.
void openText(const QString& title, const QString& description, const QString& text, QWidget* parent);

} // namespace millrace::ui
