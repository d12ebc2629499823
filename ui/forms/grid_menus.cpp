#include "ui/forms/grid_menus.h"

#include "model/transforms/field.h"
#include "model/transforms/filters.h"
#include "ui/forms/transform_menus.h"
#include "ui/kit/theme/icons.h"

#include <QMenu>

namespace millrace::ui {
namespace {

const MenuEntry divider;

QString filtersTitle(const QString& type) {
    using transforms::ColumnKind;
    if (type == "any") {
        return QObject::tr("Filters");
    }
    const std::vector<std::pair<ColumnKind, QString>> titles{{ColumnKind::Text, QObject::tr("Text filters")},
                                                             {ColumnKind::Number, QObject::tr("Number filters")},
                                                             {ColumnKind::Date, QObject::tr("Date filters")},
                                                             {ColumnKind::All, QObject::tr("Filters")}};
    return std::ranges::find_if(titles, [&](const auto& title) { return transforms::isOfKind(title.first, type); })
        ->second;
}

} // namespace

std::vector<MenuEntry> columnMenu() {
    return {"removeColumns",
            "removeOtherColumns",
            "duplicateColumn",
            "renameColumns",
            {"Move", "move-horizontal", {"reorderColumns", "moveToEnd"}},
            divider,
            "removeDuplicates",
            "removeErrors",
            divider,
            menus::dataType(),
            {"Transform column", "wand-sparkles", {menus::format(), menus::extract(), menus::number(), menus::date()}},
            "replaceValues",
            "replaceErrors",
            menus::split(),
            "mergeColumns",
            menus::fill(),
            "expandTable",
            "expandRecord",
            "expandList",
            "extractValues",
            divider,
            "groupBy",
            menus::pivot(),
            "drillColumn"};
}

std::vector<MenuEntry> tableMenu() {
    return {"listToTable",
            "recordToTable",
            "promoteHeaders",
            divider,
            "customColumn",
            Command::InvokeFunction,
            "conditionalColumn",
            menus::index(),
            divider,
            "chooseColumns",
            menus::keepRows(),
            menus::removeRows(),
            "filterRows",
            "sort",
            divider,
            "merge",
            "append"};
}

QMenu* filterMenu(const QString& type, bool onValue, QWidget* owner,
                  const std::function<void(const QString&)>& choose) {
    auto* menu = new QMenu(filtersTitle(type), owner);
    menu->setIcon(icon({"funnel"}));
    for (const QString& test : transforms::testsFor(type, onValue)) {
        menu->addAction(test.left(1).toUpper() + test.mid(1) + (onValue ? "" : "…"), owner,
                        [choose, test] { choose(test); });
    }
    return menu;
}

void dropDisabled(QMenu& menu) {
    for (QAction* action : menu.actions()) {
        if (!action->isEnabled()) {
            menu.removeAction(action);
        } else if (QMenu* inner = action->menu()) {
            dropDisabled(*inner);
        }
    }
}

} // namespace millrace::ui
