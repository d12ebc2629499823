#pragma once

#include <QMap>
#include <QString>

#include <functional>
#include <memory>

namespace millrace::test {

struct Asked {
    QString method;
    QString target;                 ///< The path and the query, as they were sent.
    QMap<QString, QString> headers; ///< By their names in lower case.
    QByteArray body;
};

struct Answer {
    QByteArray body;
    int status = 200;
    QMap<QString, QString> headers;
    bool breaks = false; ///< The connection is closed halfway through the body.
};

/// An HTTP server on loopback, which answers on threads of its own.
class WebServer {
public:
    explicit WebServer(std::function<Answer(const Asked&)> answer);
    ~WebServer();

    QString url(const QString& path = {}) const;
    std::vector<Asked> asked() const;

    /// The most requests that it has been answering at once.
    int busiest() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// A port of loopback that nothing listens on.
int freePort();

/// Sends a PUT to loopback, and returns the status, or 0 if nothing answers.
int put(int port, const QString& target, const QMap<QString, QString>& headers, const QByteArray& body);

/// Sets a credential variable for as long as it lives. In `members`, ' stands for ".
class GivenCredential {
public:
    GivenCredential(const QString& source, QString members);
    GivenCredential(const GivenCredential&) = delete;
    GivenCredential& operator=(const GivenCredential&) = delete;
    ~GivenCredential();

private:
    QByteArray name_;
};

} // namespace millrace::test
