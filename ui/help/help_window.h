#pragma once

class QString;
class QWidget;

namespace millrace::ui {

/// Opens the manual beside `owner`, or raises it, at a link such as "kql.md#charts".
void showHelp(QWidget* owner, const QString& link);

} // namespace millrace::ui
