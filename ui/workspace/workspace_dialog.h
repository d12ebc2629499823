#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace millrace::ui {

/// Asks for a name and a place, creates the folder, and once the dialog has closed hands it to `created`.
void askForWorkspace(QWidget* parent, const QString& location, const std::function<void(const QString&)>& created);

} // namespace millrace::ui
