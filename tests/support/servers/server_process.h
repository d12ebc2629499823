#pragma once

#include <QMap>
#include <QProcess>

namespace millrace::test {

/// A server's program, which ends with this object or with the test.
class ServerProcess {
public:
    ~ServerProcess();

    /// Waits until it has printed `ready`. Throws if it does not.
    void start(const QString& program, const QStringList& arguments, const QByteArray& ready,
               const QMap<QString, QString>& variables = {});

    /// A script of tests/support/servers/node, with the packages that set-up has installed beside `program`.
    void startScript(const QString& script, const QString& program, const QStringList& arguments);

private:
    QProcess process_;
};

} // namespace millrace::test
