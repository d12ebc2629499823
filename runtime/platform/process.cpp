#include "runtime/platform/process.h"

#include <QCoreApplication>
#include <QFile>

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <limits>

namespace millrace::platform {
namespace {

/// The tarball's launcher runs the loader as a program, and gives its own path as the first argument.
bool isBundled() {
    return getauxval(AT_BASE) == 0;
}

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

std::optional<QString> processIdentity(qint64 process) {
    // The fields of proc_pid_stat(5) that follow the program's name, which may itself hold spaces and brackets.
    constexpr int stateField = 0;
    constexpr int startTimeField = 19;
    const QByteArray status = contentsOf(QString("/proc/%1/stat").arg(process));
    const QByteArrayList fields = status.mid(status.lastIndexOf(')') + 2).split(' ');
    if (fields.size() <= startTimeField) {
        return std::nullopt;
    }
    // A process that has ended stays listed until its parent collects it.
    if (fields[stateField] == "Z" || fields[stateField] == "X") {
        return std::nullopt;
    }
    static const QString boot = QString::fromLatin1(contentsOf("/proc/sys/kernel/random/boot_id").trimmed());
    return QString("%1/%2/%3").arg(boot, QString::number(process), QString::fromLatin1(fields[startTimeField]));
}

QString programPath() {
    return isBundled() ? QFile::decodeName(program_invocation_name) : QCoreApplication::applicationFilePath();
}

void useBundledPlugins() {
    if (isBundled()) {
        QCoreApplication::setLibraryPaths({programPath().section('/', 0, -3) + "/lib/millrace/plugins"});
    }
}

void requestCancel(qint64 process) {
    // To kill(2), zero and negative ids mean whole groups of processes.
    if (process > 0 && process <= std::numeric_limits<pid_t>::max()) {
        ::kill(static_cast<pid_t>(process), SIGTERM);
    }
}

void endWithParent() {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

double cpuMilliseconds() {
    timespec time{};
    ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

qint64 residentBytes() {
    return contentsOf("/proc/self/statm").split(' ').value(1).toLongLong() * ::sysconf(_SC_PAGESIZE);
}

} // namespace millrace::platform
