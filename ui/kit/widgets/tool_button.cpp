#include "ui/kit/widgets/tool_button.h"

#include "ui/kit/theme/icons.h"

#include <QAction>
#include <QMenu>
#include <QPointer>
#include <QStyleOptionToolButton>
#include <QToolButton>

namespace millrace::ui {
namespace {

constexpr auto arrowRoom = "   ";

/// Qt sets text hard against its icon in a tool button, and no style sheet can part them.
class SpacedToolButton : public QToolButton {
public:
    QSize sizeHint() const override {
        const bool arrow =
            toolButtonStyle() != Qt::ToolButtonIconOnly && (menu() != nullptr || defaultAction()->menu() != nullptr);
        return QToolButton::sizeHint() + QSize(arrow ? fontMetrics().horizontalAdvance(arrowRoom) : 0, 0);
    }

protected:
    // Qt misses that the pointer has left if the button's menu opens a dialog.
    void mousePressEvent(QMouseEvent* event) override {
        const QPointer alive(this);
        QToolButton::mousePressEvent(event);
        if (alive && !rect().contains(mapFromGlobal(QCursor::pos()))) {
            setAttribute(Qt::WA_UnderMouse, false);
            update();
        }
    }

    void initStyleOption(QStyleOptionToolButton* option) const override {
        QToolButton::initStyleOption(option);
        option->text.prepend(' ');
        if (option->features.testFlag(QStyleOptionToolButton::HasMenu)) {
            option->text.append(arrowRoom);
        }
    }
};

} // namespace

QToolButton* toolButton(QAction* action, Qt::ToolButtonStyle style) {
    auto* button = new SpacedToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    button->setAccessibleName(action->iconText());
    button->setToolButtonStyle(style);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setIconSize({iconSize, iconSize});
    if (style == Qt::ToolButtonIconOnly) {
        setLook(button, "compact");
    }
    return button;
}

} // namespace millrace::ui
