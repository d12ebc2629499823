#include "tests/support/suite.h"

#include <QTemporaryDir>
#include <QTest>

#include <map>

namespace millrace::test {
namespace {

std::map<QString, SuiteFactory>& suites() {
    static std::map<QString, SuiteFactory> registered;
    return registered;
}

} // namespace

bool addSuite(const char* file, SuiteFactory factory) noexcept {
    const QString name = QString::fromUtf8(file).section("tests/", -1).remove("_test.cpp");
    return suites().emplace(name, factory).second;
}

int runSuites(QStringList arguments) {
    // The tests' preferences and approvals stay out of the user's own.
    const QTemporaryDir config;
    qputenv("XDG_CONFIG_HOME", config.path().toLocal8Bit());
    if (arguments.size() < 2) {
        int failures = 0;
        for (const auto& [name, create] : suites()) {
            failures += QTest::qExec(create().get(), arguments);
        }
        return failures == 0 ? 0 : 1;
    }
    const QString name = arguments.takeAt(1);
    const auto suite = suites().find(name);
    if (suite == suites().end()) {
        qCritical("There is no suite named %s", qPrintable(name));
        return 2;
    }
    return QTest::qExec(suite->second().get(), arguments);
}

QString sourcePath(const QString& relative) {
    return QStringLiteral(MILLRACE_SOURCE_DIR "/") + relative;
}

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace millrace::test
