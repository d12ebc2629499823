#include "runtime/platform/files.h"

#include "model/failure.h"

#include <QScopeGuard>

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

namespace millrace::platform {
namespace {

[[noreturn]] void fail(const QString& action, const QString& path, const QString& cause = qt_error_string(errno)) {
    throw Failure("Could not " + action + " '" + path + "': " + cause + ".");
}

void open(QFile& file, QIODevice::OpenMode mode) {
    if (!file.open(mode)) {
        fail(mode == QIODevice::ReadOnly ? "read" : "write", file.fileName(), file.errorString());
    }
}

} // namespace

QString changeStamp(const QString& path) {
    struct stat status{};
    if (::stat(QFile::encodeName(path).constData(), &status) != 0) {
        return {};
    }
    const auto text = [](const timespec& moment) { return QString("%1.%2").arg(moment.tv_sec).arg(moment.tv_nsec); };
    return QString::number(status.st_size) + ' ' + text(status.st_mtim) + ' ' + text(status.st_ctim);
}

// A read lease is refused if there is a writer. One that comes in the moment that the lease lasts would end this
// process with SIGIO, so a signal that is ignored takes its place.
bool isOpenForWriting(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && fcntl(file.handle(), F_SETSIG, SIGURG) == 0 &&
           fcntl(file.handle(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

void createFolder(const QString& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder.toStdU16String(), error);
    if (error) {
        throw Failure("Cannot create the folder: " + QString::fromStdString(error.message()), {.file = folder});
    }
}

void flushToDisk(const QString& path) {
    const int descriptor = ::open(QFile::encodeName(path).constData(), O_RDONLY | O_CLOEXEC);
    const auto closing = qScopeGuard([&] { close(descriptor); });
    if (descriptor < 0 || fsync(descriptor) != 0) {
        const QString cause = qt_error_string(errno);
        fail("flush", path, cause);
    }
}

void startFlushing(const QFile& file) {
    sync_file_range(file.handle(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

bool createIfAbsent(const QString& path, const QByteArray& content, const QString& draft) {
    QFile file(draft);
    const auto removing = qScopeGuard([&] { file.remove(); });
    if (!file.open(QIODevice::NewOnly) || file.write(content) != content.size() || !file.flush()) {
        fail("write", path, file.errorString());
    }
    flushToDisk(draft);
    if (link(QFile::encodeName(draft).constData(), QFile::encodeName(path).constData()) == 0) {
        return true;
    }
    if (errno != EEXIST) {
        fail("create", path);
    }
    return false;
}

void moveInto(const QString& from, const QString& to) {
    if (std::rename(QFile::encodeName(from).constData(), QFile::encodeName(to).constData()) != 0) {
        fail("write", to);
    }
}

void cloneFile(const QString& from, const QString& to, const std::function<void()>& between) {
    constexpr size_t piece = size_t(4) << 20;
    QFile source(from);
    QFile copy(to);
    open(source, QIODevice::ReadOnly);
    open(copy, QIODevice::NewOnly);
    if (ioctl(copy.handle(), FICLONE, source.handle()) == 0) {
        return;
    }
    while (const ssize_t sent = sendfile(copy.handle(), source.handle(), nullptr, piece)) {
        if (sent < 0 && errno != EINTR) {
            fail("copy '" + from + "' to", to);
        }
        startFlushing(copy);
        between();
    }
}

// A holder may remove the file. A lock on that would keep nobody out, so it is then taken on the file that has the
// name.
FileLock::FileLock(const QString& path, bool waits) : file_(path) {
    struct stat status{};
    while (status.st_nlink == 0) {
        file_.close();
        open(file_, QIODevice::Append);
        while (flock(file_.handle(), waits ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
            if (errno == EWOULDBLOCK) {
                file_.close();
                return;
            }
            if (errno != EINTR) {
                fail("lock", path);
            }
        }
        if (fstat(file_.handle(), &status) != 0) {
            fail("lock", path);
        }
    }
}

std::unique_ptr<FileLock> FileLock::attempt(const QString& path) {
    std::unique_ptr<FileLock> lock(new FileLock(path, false));
    return lock->file_.isOpen() ? std::move(lock) : nullptr;
}

} // namespace millrace::platform
