#pragma once

#include "ui/kit/actions/menu_entry.h"

/// Where the commands stand in the menu bar and on the ribbon.
namespace millrace::ui {

std::vector<MenuEntry> menuPages();
std::vector<MenuEntry> ribbonPages();

} // namespace millrace::ui
