#include "ui/runs/details/text_dialog.h"

#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/theme/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPlainTextEdit>
#include <QPushButton>

namespace millrace::ui {

void openText(const QString& title, const QString& description, const QString& text, QWidget* parent) {
    auto* dialog = new Dialog(title, parent);
    dialog->setDescription(description);
    dialog->offerOnlyClose();
    auto* view = new QPlainTextEdit(text);
    view->setAccessibleName(title);
    view->setReadOnly(true);
    view->setFont(codeFont());
    dialog->body()->addWidget(view, 1);
    auto* copy = new QPushButton(Dialog::tr("Copy"));
    copy->setAutoDefault(false);
    QObject::connect(copy, &QPushButton::clicked, view, [text] { QApplication::clipboard()->setText(text); });
    dialog->addToFooter(copy);
    dialog->resize(116 * gap, 68 * gap);
    dialog->open();
}

} // namespace millrace::ui
