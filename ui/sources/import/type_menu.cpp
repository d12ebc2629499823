#include "ui/sources/import/type_menu.h"

#include "model/sources/import.h"
#include "model/transforms/field.h"
#include "ui/kit/theme/icons.h"

#include <QMenu>

namespace millrace::ui {

void popUpTypes(QWidget* parent, QPoint at, const std::function<void(const QString& type)>& chosen) {
    auto* menu = new QMenu(parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const transforms::DataType& type : transforms::dataTypes()) {
        if (sources::columnTypes.contains(type.name)) {
            menu->addAction(icon({type.icon}), type.label, parent, [chosen, name = type.name] { chosen(name); });
        }
    }
    menu->popup(at);
}

} // namespace millrace::ui
