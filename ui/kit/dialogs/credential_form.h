#pragma once

#include "model/connections/credential.h"

#include <QBoxLayout>
#include <QWidget>

#include <functional>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace millrace::ui {

class OAuthAppForm;

/// Asks how to sign in to a data source, and how to encrypt the way to a database server. It never shows a secret that
/// has been kept.
class CredentialForm : public QWidget {
public:
    /// `source` gives what its owner's fields name now, or throws a Failure.
    CredentialForm(DataSource::Kind kind, std::function<DataSource()> source,
                   QBoxLayout::Direction direction = QBoxLayout::LeftToRight);

    /// Starts with the first way that has a secret.
    void askForSecret();

    /// For a form whose source is known from the start.
    void showSavedEncryption();

    /// Makes what is typed this process's credential for the source, to try it.
    void hold() const;

    /// The same, and saves it in the keychain if that is ticked. Throws a Failure.
    void keep() const;

private:
    Credential::Method method() const;
    std::optional<Credential> typed() const;
    QWidget* signInButtons();
    void follow();
    void applyEncryption() const;

    bool isForS3_;
    std::function<DataSource()> source_;
    QComboBox* method_;
    QLineEdit* user_;
    QLineEdit* secret_;
    QCheckBox* saves_;
    QComboBox* encryption_;
    OAuthAppForm* app_;
    QWidget* signIn_;
    int shownEncryption_ = 0;
};

} // namespace millrace::ui
