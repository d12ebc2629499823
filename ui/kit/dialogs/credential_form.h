#pragma once

#include "model/connections/credential.h"

#include <QBoxLayout>
#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace millrace::ui {

/// Asks how to sign in to a data source, and how to encrypt the way to a database server. It never shows a secret that
/// has been kept.
class CredentialForm : public QWidget {
public:
    explicit CredentialForm(DataSource::Kind kind, QBoxLayout::Direction direction = QBoxLayout::LeftToRight);

    /// Starts with the first way that has a secret.
    void askForSecret();

    /// For a form whose source is known from the start.
    void showEncryptionOf(const DataSource& source);

    /// Makes what is typed this process's credential for the source, to try it.
    void hold(const DataSource& source) const;

    /// The same, and saves it in the keychain if that is ticked. Throws a Failure.
    void keep(const DataSource& source) const;

private:
    std::optional<Credential> typed() const;
    void follow();
    void applyEncryption(const DataSource& source) const;

    QComboBox* method_;
    QLineEdit* user_;
    QLineEdit* secret_;
    QCheckBox* saves_;
    QComboBox* encryption_;
    int shownEncryption_ = 0;
};

} // namespace millrace::ui
