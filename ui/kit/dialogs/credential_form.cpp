#include "ui/kit/dialogs/credential_form.h"

#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/encryption.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>

namespace millrace::ui {

using Method = Credential::Method;

CredentialForm::CredentialForm(DataSource::Kind kind, QBoxLayout::Direction direction)
    : method_(new QComboBox), user_(new QLineEdit), secret_(new QLineEdit),
      saves_(new QCheckBox(tr("Save in the system keychain"))), encryption_(new QComboBox) {
    // In the order of the methods.
    const QStringList names{tr("Anonymous"), tr("Name and password"), tr("Bearer token"),
                            tr("API key"),   tr("Account key"),       tr("SAS token")};
    method_->addItem(tr("Saved credential, if any"));
    for (const Method method : methodsFor(kind)) {
        method_->addItem(names.at(int(method)), int(method));
    }
    secret_->setEchoMode(QLineEdit::Password);
    saves_->setChecked(true);
    saves_->setToolTip(tr("Otherwise it is used until Millrace closes."));

    // After the first, in the order of Encryption.
    encryption_->addItems({tr("Saved or default"), tr("Verified"), tr("Required"), tr("Optional")});
    encryption_->setToolTip(tr("Verified encrypts and checks the server's certificate. Required encrypts without "
                               "checking it. Optional also connects to a server that offers no encryption.\n"
                               "By default, only a server on this computer is reached without encryption."));

    QBoxLayout* secrets = row(nullptr);
    secrets->addWidget(captioned(tr("User name"), user_), 100);
    secrets->addWidget(captioned(tr("Secret"), secret_), 100);
    secrets->addStretch();
    QBoxLayout* fields = row(nullptr);
    fields->setDirection(direction);
    fields->addWidget(captioned(tr("Sign in"), method_));
    fields->addLayout(secrets, 1);
    QWidget* encryption = captioned(tr("Encryption"), encryption_);
    fields->addWidget(encryption);
    QBoxLayout* layout = column(this, 0, gap);
    layout->addLayout(fields);
    layout->addWidget(saves_);
    encryption->setVisible(kind == DataSource::Kind::PostgreSql || kind == DataSource::Kind::SqlServer);
    connect(method_, &QComboBox::currentIndexChanged, this, &CredentialForm::follow);
    follow();
}

void CredentialForm::askForSecret() {
    if (method_->currentIndex() < 2) {
        method_->setCurrentIndex(std::min(2, method_->count() - 1));
    }
}

void CredentialForm::showEncryptionOf(const DataSource& source) {
    const auto chosen = connections::encryptionOf(source);
    shownEncryption_ = chosen ? int(*chosen) + 1 : 0;
    encryption_->setItemText(0, tr("Default"));
    encryption_->setCurrentIndex(shownEncryption_);
}

void CredentialForm::applyEncryption(const DataSource& source) const {
    if (const int index = encryption_->currentIndex(); index != shownEncryption_) {
        connections::saveEncryption(source,
                                    index == 0 ? std::nullopt : std::optional(connections::Encryption(index - 1)));
    }
}

std::optional<Credential> CredentialForm::typed() const {
    if (method_->currentIndex() == 0) {
        return std::nullopt;
    }
    return Credential{Method(method_->currentData().toInt()), user_->text(), secret_->text()};
}

void CredentialForm::follow() {
    const Method method = typed().value_or(Credential()).method;
    user_->parentWidget()->setVisible(method == Method::Password);
    secret_->parentWidget()->setVisible(method != Method::Anonymous);
    secret_->parentWidget()->findChild<QLabel*>()->setText(method == Method::Password ? tr("Password")
                                                                                      : method_->currentText());
    saves_->setVisible(method != Method::Anonymous);
}

void CredentialForm::hold(const DataSource& source) const {
    applyEncryption(source);
    if (const std::optional<Credential> credential = typed()) {
        connections::keepCredential(source, *credential, connections::Persistence::UntilExit);
    }
}

void CredentialForm::keep(const DataSource& source) const {
    const std::optional<Credential> credential = typed();
    if (!credential || !saves_->isChecked()) {
        return hold(source);
    }
    applyEncryption(source);
    try {
        connections::keepCredential(source, *credential, connections::Persistence::InKeychain);
    } catch (const Failure& failure) {
        throw Failure(failure.message() + tr(" Untick the keychain to use the credential until Millrace closes."));
    }
}

} // namespace millrace::ui
