#pragma once

#include <QStringList>

class QWidget;

namespace millrace::ui {

/// Asks first if any `dependents` would be left with a broken reference. True if the queries are to go.
bool confirmDeletion(QWidget* parent, const QStringList& queries, const QStringList& dependents);

} // namespace millrace::ui
