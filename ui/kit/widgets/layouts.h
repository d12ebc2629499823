#pragma once

#include "ui/kit/theme/theme.h"

class QBoxLayout;
class QSplitter;

/// What arranges the parts of a pane.
namespace millrace::ui {

/// Layouts with the same margin on every side. `owner` may be null.
QBoxLayout* column(QWidget* owner, int margin = 0, int spacing = 0);
QBoxLayout* row(QWidget* owner, int margin = 0, int spacing = gap);

QSplitter* splitter(Qt::Orientation orientation);

} // namespace millrace::ui
