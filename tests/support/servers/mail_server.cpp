#include "tests/support/servers/mail_server.h"

#include <QTcpServer>
#include <QTcpSocket>

#include <future>

namespace millrace::test {
namespace {

/// Sends a line, and gives the one that answers it. Empty once the client has gone.
QByteArray exchange(QTcpSocket& client, const QByteArray& line = {}) {
    client.write(line.isEmpty() ? line : line + "\r\n");
    client.flush();
    while (!client.canReadLine()) {
        if (!client.waitForReadyRead()) {
            return {};
        }
    }
    return client.readLine();
}

void converse(QTcpSocket& client, const std::function<void(const MailServer::Mail&)>& keep) {
    MailServer::Mail mail;
    QByteArray answer = "220 localhost";
    for (QByteArray line; !(line = exchange(client, answer)).isEmpty();) {
        answer = "250 OK";
        if (line.startsWith("EHLO")) {
            answer = "250-localhost\r\n250 AUTH PLAIN";
        } else if (line.startsWith("AUTH")) {
            mail.signIn = QByteArray::fromBase64(exchange(client, "334 "));
            answer = "235 OK";
        } else if (line.startsWith("RCPT")) {
            mail.recipients << line.mid(line.indexOf(':') + 1).trimmed();
        } else if (line.startsWith("DATA")) {
            for (line = exchange(client, "354 Go on"); !line.isEmpty() && line != ".\r\n"; line = exchange(client)) {
                mail.content += line;
            }
            keep(mail);
        } else if (line.startsWith("QUIT")) {
            answer = "221 Bye";
        }
    }
}

} // namespace

MailServer::MailServer() {
    std::promise<int> port;
    std::future<int> listening = port.get_future();
    thread_ = std::jthread([this, started = std::move(port)](const std::stop_token& stop) mutable {
        QTcpServer server;
        server.listen(QHostAddress::LocalHost);
        started.set_value(server.serverPort());
        while (!stop.stop_requested()) {
            if (server.waitForNewConnection(20)) {
                converse(*server.nextPendingConnection(), [this](const Mail& mail) {
                    const std::scoped_lock lock(mutex_);
                    mails_.push_back(mail);
                });
            }
        }
    });
    port_ = listening.get();
}

QString MailServer::address() const {
    return "127.0.0.1:" + QString::number(port_);
}

std::vector<MailServer::Mail> MailServer::mails() const {
    const std::scoped_lock lock(mutex_);
    return mails_;
}

} // namespace millrace::test
