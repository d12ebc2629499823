#pragma once

#include "ui/kit/actions/actions.h"

#include <optional>
#include <vector>

class QMenu;
class QWidget;

namespace millrace::ui {

/// A command, a transform, a menu of further entries or, if it is none of these, a divider.
struct MenuEntry {
    MenuEntry() = default;
    MenuEntry(Command which) : command(which) {}
    MenuEntry(const char* id) : transform(id) {}
    MenuEntry(QString heading, QString glyph, std::vector<MenuEntry> items)
        : title(std::move(heading)), icon(std::move(glyph)), entries(std::move(items)) {}

    /// Null for a menu or a divider.
    QAction* action(const Actions& actions) const;

    std::optional<Command> command;
    QString transform;
    QString title;
    QString icon;
    std::vector<MenuEntry> entries;
};

void fillMenu(QMenu& menu, const std::vector<MenuEntry>& entries, const Actions& actions);

/// The action of an entry that is a menu. It is enabled for as long as anything in it is.
QAction* menuAction(const MenuEntry& entry, const Actions& actions, QWidget* owner);

} // namespace millrace::ui
