#pragma once

#include "ui/kit/actions/menu_entry.h"

namespace millrace::ui {

/// The menus of transforms that the ribbon and the grid share.
namespace menus {

MenuEntry dataType();
MenuEntry keepRows();
MenuEntry removeRows();
MenuEntry index();
MenuEntry fill();
MenuEntry unpivot();
MenuEntry move();
MenuEntry statistics();
MenuEntry split();
MenuEntry format();
MenuEntry extract();
MenuEntry number();
MenuEntry date();

} // namespace menus

} // namespace millrace::ui
