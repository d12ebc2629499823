#pragma once

#include <QJsonObject>
#include <QString>

#include <stop_token>

namespace millrace::cluster {

/// A PySpark session of a Livy server, which lasts as long as this does. Any thread may use it. What fails throws a
/// Failure, or Cancelled.
class LivySession {
public:
    /// Waits until the session has started, which can take minutes.
    LivySession(QString url, const std::stop_token& stop);
    LivySession(const LivySession&) = delete;
    LivySession& operator=(const LivySession&) = delete;
    ~LivySession();

    /// Runs Python in the driver, and returns what it prints.
    QString run(const QString& code, const std::stop_token& stop) const;

private:
    QJsonObject ask(const QByteArray& verb, const QString& path, const QJsonObject& body,
                    const std::stop_token& stop) const;
    void close() const;

    QString url_;
    QString path_;
};

} // namespace millrace::cluster
