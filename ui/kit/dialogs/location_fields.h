#pragma once

#include "runtime/connectors/objects/store_file.h"

#include <QWidget>

#include <functional>

class QLineEdit;

namespace millrace::ui {

class CredentialForm;

/// What an address in object storage needs besides: an endpoint, and a credential of its kind. It shows while another
/// field holds such an address.
class LocationFields : public QWidget {
public:
    LocationFields(QString workspace, QLineEdit* address);

    /// For an address that has its endpoint in it.
    void hideEndpoint();

    objects::StoreFile typed() const;

    /// Approves the source for the workspace, and holds the credential to try it. Both are taken back when its dialog
    /// is cancelled. Each throws a Failure.
    ObjectLocation prepare();
    void keep() const;

private:
    bool isS3() const;
    void follow();
    void takeBack();

    QString workspace_;
    QLineEdit* address_;
    QLineEdit* endpoint_;
    CredentialForm* s3_;
    CredentialForm* azure_;
    std::function<void()> takeBack_;
};

/// Asks for the approval and the credential that a store or a shortcut needs, and tries them. `why` may be empty.
void askToConnect(QWidget* parent, const QString& workspace, const ObjectLocation& location, const QString& why,
                  const std::function<void()>& done);

} // namespace millrace::ui
