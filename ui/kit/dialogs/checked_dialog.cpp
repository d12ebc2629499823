#include "ui/kit/dialogs/checked_dialog.h"

#include "runtime/connectors/connections/credentials.h"

#include <QLineEdit>
#include <QPushButton>

namespace millrace::ui {

CheckedDialog::CheckedDialog(const QString& title, QWidget* parent) : Dialog(title, parent) {
    connect(&job_, &Job::failed, this, &CheckedDialog::fail);
}

void CheckedDialog::accept() {
    try {
        const Work work = prepare_();
        if (!work) {
            return Dialog::accept();
        }
        showError({});
        okButton()->setEnabled(false);
        job_.start(
            [work](const std::stop_token& stop) {
                work(stop);
                return true;
            },
            [this](bool /*done*/) {
                okButton()->setEnabled(true);
                Dialog::accept();
            });
    } catch (const Failure& failure) {
        fail(failure);
    }
}

void CheckedDialog::fail(const Failure& failure) {
    okButton()->setEnabled(true);
    showError(failure.toString().remove(connections::signInAdvice));
    for (const QLineEdit* field : findChildren<QLineEdit*>()) {
        connect(field, &QLineEdit::textEdited, this, [this] { showError({}); }, Qt::SingleShotConnection);
    }
}

} // namespace millrace::ui
