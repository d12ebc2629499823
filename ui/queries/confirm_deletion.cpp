#include "ui/queries/confirm_deletion.h"

#include "ui/kit/dialogs/question_dialog.h"
#include "ui/kit/text/wording.h"

#include <QDialog>

namespace millrace::ui {

bool confirmDeletion(QWidget* parent, const QStringList& queries, const QStringList& dependents) {
    return dependents.isEmpty() ||
           askQuestion(parent, QDialog::tr("Delete %1?").arg(namesText(queries)),
                       QDialog::tr("That breaks %1, where it is used.").arg(namesText(dependents)),
                       QDialog::tr("Delete")) == Reply::Yes;
}

} // namespace millrace::ui
