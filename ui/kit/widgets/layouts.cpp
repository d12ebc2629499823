#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QSplitter>

namespace millrace::ui {
namespace {

QBoxLayout* box(QBoxLayout::Direction direction, QWidget* owner, int margin, int spacing) {
    auto* layout = new QBoxLayout(direction, owner);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

QBoxLayout* column(QWidget* owner, int margin, int spacing) {
    return box(QBoxLayout::TopToBottom, owner, margin, spacing);
}

QBoxLayout* row(QWidget* owner, int margin, int spacing) {
    return box(QBoxLayout::LeftToRight, owner, margin, spacing);
}

QSplitter* splitter(Qt::Orientation orientation) {
    auto* made = new QSplitter(orientation);
    made->setHandleWidth(1);
    made->setChildrenCollapsible(false);
    return made;
}

} // namespace millrace::ui
