#include "ui/kit/dialogs/location_fields.h"

#include "runtime/connectors/connections/approvals.h"
#include "runtime/connectors/connections/credentials.h"
#include "ui/kit/dialogs/checked_dialog.h"
#include "ui/kit/dialogs/credential_form.h"
#include "ui/kit/widgets/layouts.h"

#include <QLineEdit>
#include <QPushButton>

namespace millrace::ui {

LocationFields::LocationFields(QString workspace, QLineEdit* address)
    : workspace_(std::move(workspace)), address_(address), endpoint_(new QLineEdit),
      s3_(new CredentialForm(
          DataSource::Kind::S3, [this] { return typed().resolved().source(); }, QBoxLayout::TopToBottom)),
      azure_(new CredentialForm(
          DataSource::Kind::Azure, [this] { return typed().resolved().source(); }, QBoxLayout::TopToBottom)) {
    endpoint_->setPlaceholderText(tr("Only for a server of your own, such as http://127.0.0.1:9000"));
    QBoxLayout* layout = column(this, 0, 2 * gap);
    layout->addWidget(captioned(tr("Endpoint"), endpoint_));
    layout->addWidget(s3_);
    layout->addWidget(azure_);
    setMinimumWidth(62 * gap);
    connect(address, &QLineEdit::textChanged, this, &LocationFields::follow);
    follow();
}

void LocationFields::hideEndpoint() {
    endpoint_->parentWidget()->hide();
}

objects::StoreFile LocationFields::typed() const {
    return {address_->text().trimmed(), endpoint_->text().trimmed()};
}

bool LocationFields::isS3() const {
    return typed().location.startsWith("s3", Qt::CaseInsensitive) || typed().location.contains(".amazonaws.com");
}

void LocationFields::follow() {
    const bool isAddress = ObjectLocation::isAddress(typed().location);
    s3_->setVisible(isS3());
    azure_->setVisible(!isS3());
    // Shown without a parent, it would be a window.
    if (!isAddress || parentWidget() != nullptr) {
        setVisible(isAddress);
    }
}

ObjectLocation LocationFields::prepare() {
    takeBack();
    ObjectLocation location = typed().resolved();
    const DataSource source = location.source();
    takeBack_ = [this, source, restore = connections::restorerOfHeld(source),
                 approval = connections::approvalsOf(workspace_)[source]] {
        restore();
        connections::setApproval(workspace_, source, approval);
    };
    connect(qobject_cast<QDialog*>(window()), &QDialog::rejected, this, &LocationFields::takeBack,
            Qt::UniqueConnection);
    (isS3() ? s3_ : azure_)->hold();
    connections::approve(workspace_, source, connections::Approval::Connect);
    return location;
}

void LocationFields::takeBack() {
    try {
        if (takeBack_) {
            std::exchange(takeBack_, {})();
        }
    } catch (const Failure&) {
        // The file of approvals cannot be written, so the approval was not written either.
        return;
    }
}

void LocationFields::keep() const {
    (isS3() ? s3_ : azure_)->keep();
}

void askToConnect(QWidget* parent, const QString& workspace, const ObjectLocation& location, const QString& why,
                  const std::function<void()>& done) {
    auto* dialog = new CheckedDialog(Dialog::tr("Connect to storage"), parent);
    auto* address = new QLineEdit(location.toString());
    auto* fields = new LocationFields(workspace, address);
    address->setReadOnly(true);
    address->setCursorPosition(0);
    fields->hideEndpoint();
    dialog->setDescription(
        Dialog::tr("Your credential is sent only to this server, and is not kept in the workspace."));
    dialog->body()->addWidget(captioned(Dialog::tr("Location"), address));
    dialog->body()->addWidget(fields);
    dialog->layout()->setSizeConstraint(QLayout::SetFixedSize);
    dialog->okButton()->setText(Dialog::tr("Connect"));
    dialog->beforeAccept([fields] { return std::bind_front(objects::checkReachable, fields->prepare()); });
    dialog->onAccept([fields] { fields->keep(); });
    dialog->showError(why);
    QObject::connect(dialog, &QDialog::accepted, parent, done);
    dialog->open();
}

} // namespace millrace::ui
