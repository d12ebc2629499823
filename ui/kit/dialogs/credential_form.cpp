#include "ui/kit/dialogs/credential_form.h"

#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/encryption.h"
#include "ui/kit/dialogs/dialog.h"
#include "ui/kit/dialogs/oauth_app_form.h"
#include "ui/kit/dialogs/sign_in_dialog.h"
#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/layouts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace millrace::ui {

using Method = Credential::Method;

CredentialForm::CredentialForm(DataSource::Kind kind, std::function<DataSource()> source,
                               QBoxLayout::Direction direction)
    : isForS3_(kind == DataSource::Kind::S3), source_(std::move(source)), method_(new QComboBox), user_(new QLineEdit),
      secret_(new QLineEdit), saves_(new QCheckBox(tr("Save in the system keychain"))), encryption_(new QComboBox),
      app_(new OAuthAppForm(direction)), signIn_(signInButtons()) {
    // In the order of the methods.
    const QStringList names{tr("Anonymous"),
                            isForS3_ ? tr("Access key") : tr("Name and password"),
                            tr("Bearer token"),
                            tr("API key"),
                            tr("Account key"),
                            tr("SAS token"),
                            tr("Work account"),
                            tr("Service principal"),
                            tr("Service principal with a certificate")};
    method_->addItem(tr("Saved credential, if any"));
    for (const Method method : methodsFor(kind)) {
        method_->addItem(names.at(int(method)), int(method));
    }
    saves_->setChecked(true);
    saves_->setToolTip(tr("Otherwise it is used until Millrace closes."));

    // After the first, in the order of Encryption.
    encryption_->addItems({tr("Saved or default"), tr("Verified"), tr("Required"), tr("Optional")});
    encryption_->setToolTip(tr("Verified encrypts and checks the server's certificate. Required encrypts without "
                               "checking it. Optional also connects to a server that offers no encryption.\n"
                               "By default, only a server on this computer is reached without encryption."));

    QBoxLayout* secrets = row(nullptr);
    secrets->addWidget(captioned(isForS3_ ? tr("Access key id") : tr("User name"), user_), 100);
    secrets->addWidget(captioned(tr("Secret"), secret_), 100);
    secrets->addStretch();
    QBoxLayout* fields = row(nullptr);
    fields->setDirection(direction);
    fields->addWidget(captioned(tr("Sign in"), method_));
    fields->addLayout(secrets, 1);
    QWidget* encryption = captioned(tr("Encryption"), encryption_);
    fields->addWidget(encryption);
    QBoxLayout* layout = column(this, 0, gap);
    layout->setSizeConstraint(QLayout::SetMinimumSize);
    layout->addLayout(fields);
    layout->addWidget(app_);
    layout->addWidget(signIn_);
    layout->addWidget(saves_);
    encryption->setVisible(kind == DataSource::Kind::PostgreSql || kind == DataSource::Kind::SqlServer ||
                           kind == DataSource::Kind::MySql);
    connect(method_, &QComboBox::currentIndexChanged, this, &CredentialForm::follow);
    follow();
}

QWidget* CredentialForm::signInButtons() {
    auto* buttons = new QWidget;
    QBoxLayout* layout = row(buttons);
    QLabel* state = wrappedLabel({}, "muted");
    for (const auto& [label, way] :
         {std::pair(tr("Sign in with the browser…"), SignInBy::Browser), {tr("With a code…"), SignInBy::DeviceCode}}) {
        auto* button = new QPushButton(label);
        button->setAutoDefault(false);
        layout->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, state, chosen = way] {
            try {
                state->clear();
                openSignIn(source_(), app_->app(), chosen, this, [state] { state->setText(tr("Signed in.")); });
            } catch (const Failure& failure) {
                state->setText(failure.message());
            }
        });
    }
    layout->addWidget(state, 1);
    return buttons;
}

void CredentialForm::askForSecret() {
    if (method_->currentIndex() < 2) {
        method_->setCurrentIndex(std::min(2, method_->count() - 1));
    }
}

void CredentialForm::showSavedEncryption() {
    const auto chosen = connections::encryptionOf(source_());
    shownEncryption_ = chosen ? int(*chosen) + 1 : 0;
    encryption_->setItemText(0, tr("Default"));
    encryption_->setCurrentIndex(shownEncryption_);
}

void CredentialForm::applyEncryption() const {
    if (const int index = encryption_->currentIndex(); index != shownEncryption_) {
        connections::saveEncryption(source_(),
                                    index == 0 ? std::nullopt : std::optional(connections::Encryption(index - 1)));
    }
}

Method CredentialForm::method() const {
    return Method(method_->currentData().toInt());
}

std::optional<Credential> CredentialForm::typed() const {
    if (method_->currentIndex() == 0) {
        return std::nullopt;
    }
    if (method() == Method::Account) {
        // The form keeps no copy, since each use may replace its token.
        const Credential held = connections::credentialFor(source_());
        return held.method == Method::Account ? held : throw Failure(tr("Sign in with the browser or a code first."));
    }
    Credential credential{method(), user_->text(), secret_->text()};
    if (credential.usesOAuth()) {
        credential.app = app_->app();
        credential.app.completedFor(source_(), false);
    }
    return credential;
}

void CredentialForm::follow() {
    const Credential chosen{method()};
    const bool isAccount = chosen.method == Method::Account;
    const QMap<Method, QString> captions{{Method::Password, isForS3_ ? tr("Secret access key") : tr("Password")},
                                         {Method::ClientSecret, tr("Client secret")},
                                         {Method::Certificate, tr("PEM file with the certificate and its key")}};
    user_->parentWidget()->setVisible(chosen.method == Method::Password);
    secret_->parentWidget()->setVisible(chosen.method != Method::Anonymous && !isAccount);
    secret_->parentWidget()->findChild<QLabel*>()->setText(captions.value(chosen.method, method_->currentText()));
    secret_->setEchoMode(chosen.method == Method::Certificate && secret_->text().isEmpty() ? QLineEdit::Normal
                                                                                           : QLineEdit::Password);
    app_->setForUser(isAccount);
    app_->setVisible(chosen.usesOAuth());
    signIn_->setVisible(isAccount);
    saves_->setVisible(chosen.method != Method::Anonymous);
}

void CredentialForm::hold() const {
    applyEncryption();
    if (const std::optional<Credential> credential = typed()) {
        connections::keepCredential(source_(), *credential, connections::Persistence::UntilExit);
    }
}

void CredentialForm::keep() const {
    const DataSource source = source_();
    const std::optional<Credential> credential = typed();
    if (!credential || !saves_->isChecked()) {
        return hold();
    }
    applyEncryption();
    try {
        connections::keepCredential(source, *credential, connections::Persistence::InKeychain);
    } catch (const Failure& failure) {
        throw Failure(failure.message() + tr(" Untick the keychain to use the credential until Millrace closes."));
    }
}

} // namespace millrace::ui
