#include "ui/kit/dialogs/name_dialog.h"

#include "ui/kit/dialogs/dialog.h"

#include <QBoxLayout>
#include <QLineEdit>

namespace millrace::ui {

void askName(QWidget* parent, const NameQuestion& question, const std::function<void(const QString&)>& apply) {
    auto* dialog = new Dialog(question.title, parent);
    auto* name = new QLineEdit(question.suggestion);
    dialog->setDescription(question.description);
    dialog->body()->addWidget(captioned(Dialog::tr("Name"), name));
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    dialog->onAccept([name, apply] { apply(name->text().trimmed()); });
    name->selectAll();
    name->setFocus();
    dialog->open();
}

} // namespace millrace::ui
