#pragma once

#include "ui/console/shortcuts/shortcut_monitor.h"

class QMenu;

namespace millrace::ui {

/// New shortcut. `done` gets its name. In new_shortcut.cpp.
void askForShortcut(QWidget* parent, ShortcutMonitor& monitor, const Item& database,
                    const std::function<void(const QString&)>& done);

/// Data policies, and what else can be done to a shortcut. In data_policies.cpp.
void showDataPolicies(QWidget* parent, ShortcutMonitor& monitor, const Item& database, const QString& name);
void fillShortcutMenu(QMenu& menu, QWidget* parent, ShortcutMonitor& monitor, const Item& database,
                      const QString& name);

} // namespace millrace::ui
