#pragma once

#include <QFile>

#include <functional>
#include <memory>

/// Each of these throws a Failure that names the file and the cause.
namespace millrace::platform {

/// With those above it, unless they exist.
void createFolder(const QString& folder);

/// Waits until a file's content, or a folder's list of files, would survive a power cut.
void flushToDisk(const QString& path);

/// Starts to write out what an open file has taken so far, so that flushing it later has less to wait for.
void startFlushing(const QFile& file);

/// Makes a file appear with all of its content, or not at all, by way of `draft`. False if it exists already.
bool createIfAbsent(const QString& path, const QByteArray& content, const QString& draft);

/// Renames a file over another, or a folder to a free name, in one step.
void moveInto(const QString& from, const QString& to);

/// Makes a new file that shares nothing a later write could change: a clone where the file system has them, else a
/// copy. `between` is called every few megabytes, and may throw.
void cloneFile(const QString& from, const QString& to, const std::function<void()>& between);

/// Text that changes whenever a file is written, even if its size and its date are then put back. Empty if it is
/// missing.
QString changeStamp(const QString& path);

/// Whether any program has a file open for writing. False where the system does not tell, as of another user's file.
bool isOpenForWriting(const QString& path);

/// A claim on a file, which ends with this object or its process, however that ends. The file is created if need be.
class FileLock {
public:
    /// Waits for it.
    explicit FileLock(const QString& path) : FileLock(path, true) {}

    /// Null if it is taken.
    static std::unique_ptr<FileLock> attempt(const QString& path);

private:
    FileLock(const QString& path, bool waits);

    QFile file_;
};

} // namespace millrace::platform
