#pragma once

#include "ui/kit/actions/menu_entry.h"

#include <functional>

/// What the menus of the grid offer.
namespace millrace::ui {

std::vector<MenuEntry> columnMenu();
std::vector<MenuEntry> tableMenu();

/// It stands for two conditions.
inline const QString betweenTest = "is between";

/// "Text filters", "Number filters" and so on, with an item for each operator that suits the type.
/// With `onValue` the value is known, so the items need no form.
QMenu* filterMenu(const QString& type, bool onValue, QWidget* owner,
                  const std::function<void(const QString& test)>& choose);

/// Takes out what cannot be used on the selection, which keeps a context menu short.
void dropDisabled(QMenu& menu);

} // namespace millrace::ui
