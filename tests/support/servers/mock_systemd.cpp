#include "tests/support/servers/mock_systemd.h"

#include "tests/support/suite.h"

#include <QDateTime>

namespace millrace::test {

MockSystemd::MockSystemd() {
    QFile script(folder_.filePath("systemctl"));
    script.open(QIODevice::WriteOnly);
    // As in systemd's timer.c: a running timer keeps its last time across a reload, and starting one reads its stamp.
    script.write(R"sh(#!/bin/sh
cd "$(dirname "$0")" && echo "$*" >>calls
if [ -f refusal ]; then cat refusal >&2; exit 1; fi
for unit; do :; done
stamp="systemd/timers/stamp-$unit"
case $2 in
stop | disable) rm -f running ;;
enable | daemon-reload) if [ -f running ]; then touch elapsed; fi ;;
clean) if [ -f running ]; then exit 1; fi; rm -f "$stamp" ;;
start | restart)
    if [ -f "$stamp" ] && [ -n "$(find "$stamp" -mmin +60)" ]; then touch elapsed; fi
    mkdir -p systemd/timers && touch running "$stamp" ;;
esac
)sh");
    script.setPermissions(script.permissions() | QFile::ExeOwner);
    qputenv("PATH", folder_.path().toLocal8Bit() + ':' + path_);
    qputenv("XDG_DATA_HOME", folder_.path().toLocal8Bit());
}

MockSystemd::~MockSystemd() {
    qputenv("PATH", path_);
    dataHome_.isEmpty() ? qunsetenv("XDG_DATA_HOME") : qputenv("XDG_DATA_HOME", dataHome_);
}

void MockSystemd::ageStamps() const {
    for (const QFileInfo& stamp : QDir(folder_.filePath("systemd/timers")).entryInfoList(QDir::Files)) {
        QFile file(stamp.filePath());
        file.open(QIODevice::ReadWrite);
        file.setFileTime(QDateTime::currentDateTime().addDays(-1), QFile::FileModificationTime);
    }
}

bool MockSystemd::hasElapsedAtOnce() const {
    return QFile::exists(folder_.filePath("elapsed"));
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
