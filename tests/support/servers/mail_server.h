#pragma once

#include <QStringList>

#include <mutex>
#include <thread>

namespace millrace::test {

/// An SMTP server on loopback that takes any mail, and any sign-in by AUTH PLAIN.
class MailServer {
public:
    struct Mail {
        QByteArray signIn; ///< The user and the password, each after a null.
        QByteArrayList recipients;
        QByteArray content;
    };

    MailServer();

    /// Its host and port.
    QString address() const;
    std::vector<Mail> mails() const;

private:
    int port_ = 0;
    mutable std::mutex mutex_;
    std::vector<Mail> mails_;
    std::jthread thread_;
};

} // namespace millrace::test
