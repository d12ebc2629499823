#include "ui/kit/dialogs/dialog.h"

#include "model/failure.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QBoxLayout>
#include <QPushButton>

namespace millrace::ui {

Dialog::Dialog(const QString& title, QWidget* parent)
    : QDialog(parent), description_(wrappedLabel({}, "muted")), body_(column(nullptr, 0, 2 * gap)),
      error_(wrappedLabel({}, "error")), footer_(row(nullptr)), ok_(new QPushButton(tr("OK"))) {
    setWindowTitle(title);
    setAccessibleName(title);
    setAttribute(Qt::WA_DeleteOnClose);
    setLook(this, "surface");

    auto* cancel = new QPushButton(tr("Cancel"));
    ok_->setObjectName("ok");
    ok_->setMinimumWidth(10 * gap);
    setLook(ok_, "primary");
    connect(ok_, &QPushButton::clicked, this, &Dialog::accept);
    connect(cancel, &QPushButton::clicked, this, &Dialog::reject);
    footer_->addStretch();
    footer_->addWidget(ok_);
    footer_->addWidget(cancel);

    QBoxLayout* layout = column(this, 3 * gap, gap / 2);
    layout->addWidget(plainLabel(title, "heading"));
    layout->addWidget(description_);
    layout->addSpacing(gap);
    layout->addLayout(body_, 1);
    layout->addSpacing(gap);
    layout->addWidget(error_);
    layout->addSpacing(gap);
    layout->addLayout(footer_);
    layout->addStrut(48 * gap);
    ok_->setDefault(true);
    description_->hide();
    error_->hide();
}

void Dialog::setDescription(const QString& text) {
    description_->setText(text);
    description_->setVisible(!text.isEmpty());
}

void Dialog::addToFooter(QWidget* widget) {
    constexpr int stretchAndButtons = 3;
    footer_->insertWidget(footer_->count() - stretchAndButtons, widget);
}

void Dialog::offerOnlyClose() {
    footer_->itemAt(footer_->count() - 1)->widget()->hide();
    ok_->setText(tr("Close"));
}

void Dialog::showError(const QString& text) {
    error_->setText(text);
    error_->setVisible(!text.isEmpty());
}

void Dialog::accept() {
    try {
        if (apply_) {
            apply_();
        }
        QDialog::accept();
    } catch (const Failure& failure) {
        showError(failure.message());
    }
}

QWidget* captioned(const QString& caption, QWidget* control) {
    control->setAccessibleName(caption);
    auto* widget = new QWidget;
    QBoxLayout* layout = column(widget, 0, gap / 2);
    layout->addWidget(plainLabel(caption, "caption"));
    layout->addWidget(control, 1);
    return widget;
}

} // namespace millrace::ui
