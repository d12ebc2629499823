#pragma once

#include <Qt>

class QAction;
class QToolButton;

namespace millrace::ui {

/// A button for an action, which also gives it its accessible name.
QToolButton* toolButton(QAction* action, Qt::ToolButtonStyle style = Qt::ToolButtonTextBesideIcon);

} // namespace millrace::ui
