#include "ui/kit/actions/menu_entry.h"

#include "ui/kit/theme/icons.h"

#include <QMenu>
#include <algorithm>

namespace millrace::ui {

QAction* MenuEntry::action(const Actions& actions) const {
    if (command) {
        return actions[*command];
    }
    return transform.isEmpty() ? nullptr : actions.transform(transform);
}

void fillMenu(QMenu& menu, const std::vector<MenuEntry>& entries, const Actions& actions) {
    for (const MenuEntry& entry : entries) {
        if (QAction* action = entry.action(actions)) {
            menu.addAction(action);
        } else if (entry.entries.empty()) {
            menu.addSeparator();
        } else {
            menu.addAction(menuAction(entry, actions, &menu));
        }
    }
}

QAction* menuAction(const MenuEntry& entry, const Actions& actions, QWidget* owner) {
    auto* menu = new QMenu(entry.title, owner);
    menu->setIcon(icon({entry.icon}));
    fillMenu(*menu, entry.entries, actions);
    const auto follow = [menu] {
        menu->menuAction()->setEnabled(std::ranges::any_of(
            menu->actions(), [](const QAction* item) { return item->isEnabled() && !item->isSeparator(); }));
    };
    for (const QAction* item : menu->actions()) {
        QObject::connect(item, &QAction::enabledChanged, menu, follow);
    }
    follow();
    return menu->menuAction();
}

} // namespace millrace::ui
