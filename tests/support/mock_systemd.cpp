#include "tests/support/mock_systemd.h"

#include "tests/support/suite.h"

namespace millrace::test {

MockSystemd::MockSystemd() {
    QFile script(folder_.filePath("systemctl"));
    script.open(QIODevice::WriteOnly);
    script.write("#!/bin/sh\n"
                 "cd \"$(dirname \"$0\")\" && echo \"$*\" >>calls\n"
                 "if [ -f refusal ]; then cat refusal >&2; exit 1; fi\n");
    script.setPermissions(script.permissions() | QFile::ExeOwner);
    qputenv("PATH", folder_.path().toLocal8Bit() + ':' + path_);
}

MockSystemd::~MockSystemd() {
    qputenv("PATH", path_);
}

void MockSystemd::refuse(const QByteArray& message) const {
    QFile refusal(folder_.filePath("refusal"));
    refusal.open(QIODevice::WriteOnly);
    refusal.write(message);
}

QStringList MockSystemd::takeCalls() const {
    const QString text = contentsOf(folder_.filePath("calls"));
    QFile::remove(folder_.filePath("calls"));
    return text.split('\n', Qt::SkipEmptyParts);
}

} // namespace millrace::test
