#pragma once

#include <QStringList>

class QComboBox;

namespace millrace::ui {

/// Lists `columns` with `chosen` selected, also if the query no longer has it.
QComboBox* columnBox(QStringList columns, const QString& chosen, const QString& whenNone);

/// "Day" to "Year", each at the position of its Period.
QStringList periodNames(const QString& suffix = {});

} // namespace millrace::ui
