#include "tests/support/servers/server_process.h"

#include "tests/support/suite.h"

#include <sys/prctl.h>

#include <QFileInfo>
#include <QStandardPaths>

#include <csignal>

namespace millrace::test {

ServerProcess::~ServerProcess() {
    process_.kill();
    process_.waitForFinished();
}

void ServerProcess::start(const QString& program, const QStringList& arguments, const QByteArray& ready,
                          const QMap<QString, QString>& variables) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const auto [name, value] : variables.asKeyValueRange()) {
        environment.insert(name, value);
    }
    process_.setProcessEnvironment(environment);
    process_.setProcessChannelMode(QProcess::MergedChannels);
    process_.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
    process_.start(program, arguments);
    for (QByteArray said; !said.contains(ready); said += process_.readAll()) {
        if (!process_.waitForReadyRead(120'000)) {
            throw std::runtime_error(program.toStdString() + " does not start. installer/test installs it. " +
                                     said.toStdString());
        }
    }
}

void ServerProcess::startScript(const QString& script, const QString& program, const QStringList& arguments) {
    const QString packages = QFileInfo(QStandardPaths::findExecutable(program)).path() + "/..";
    start("node", QStringList(sourcePath("tests/support/servers/node/" + script)) + arguments, "listening",
          {{"NODE_PATH", packages}});
}

} // namespace millrace::test
