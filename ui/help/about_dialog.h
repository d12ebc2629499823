#pragma once

class QWidget;

namespace millrace::ui {

/// Shows the version, the licence and the credits.
void showAbout(QWidget* parent);

} // namespace millrace::ui
