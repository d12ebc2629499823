#include "ui/kit/dialogs/progress_dialog.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace millrace::ui {

ProgressDialog::ProgressDialog(const QString& title, QWidget* parent) : Dialog(title, parent) {
    if (auto* earlier = parent->findChild<QDialog*>("waiting", Qt::FindDirectChildrenOnly)) {
        delete earlier;
    }
    setObjectName("waiting");
    setDescription(tr("Reading the table…"));
    auto* progress = new QProgressBar;
    progress->setRange(0, 0);
    body()->addWidget(progress);
    okButton()->hide();
    connect(&job, &Job::slow, this, &QDialog::open);
    connect(this, &QDialog::rejected, &job, &Job::cancel);
    connect(&job, &Job::failed, this, [this, progress](const Failure& failure) {
        setDescription({});
        progress->hide();
        showError(failure.message());
        open();
    });
}

void ProgressDialog::offerSkip(const QString& label, QObject* context, const std::function<void()>& instead) {
    auto* skip = new QPushButton(label);
    skip->setAutoDefault(false);
    addToFooter(skip);
    connect(skip, &QPushButton::clicked, this, [this, context, instead] {
        QMetaObject::invokeMethod(context, instead, Qt::QueuedConnection);
        reject();
    });
}

} // namespace millrace::ui
