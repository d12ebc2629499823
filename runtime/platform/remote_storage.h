#pragma once

#include "runtime/platform/storage.h"

#include <span>

namespace millrace::platform {

/// A storage on a server, where each call takes a round trip, and a file is written whole. A folder exists while there
/// are files in it. A server that cannot be asked is a Failure, and never passes for a file that is missing.
class RemoteStorage : public Storage {
public:
    /// One content of a file.
    struct File {
        qint64 size = 0;
        QString version; ///< Empty for a file that never changes.
    };

    /// Throws Unreadable if it is missing.
    virtual File find(const QString& path) const = 0;

    /// Tells of a file that never changes, so that `find` need not ask.
    virtual void noteFixedSize(const QString& path, qint64 size) const = 0;

    /// Fills `bytes`, which must lie within the file. Fails if the file has another content by now.
    virtual void readRange(const QString& path, const File& file, qint64 offset, std::span<char> bytes) const = 0;

    /// Whether there is any file below it.
    virtual bool hasFilesIn(const QString& folder) const = 0;

    /// Sends files of this machine into a folder, under their own names, which nobody else may be using.
    virtual void upload(const QStringList& files, const QString& folder) const = 0;

    /// Frees the parts of the unfinished uploads whose paths start so. Some servers match only a whole path.
    virtual void abortUploads(const QString& start) const = 0;

    /// Throws a Failure if the file may still be there.
    virtual void removeFile(const QString& path) const = 0;

    /// A folder of this machine, the same in each process, in which files for `folder` can be made.
    virtual QString workFolder(const QString& folder) const = 0;

    /// The path as other programs spell it, such as `s3://bucket/lake/Tables/Orders`.
    virtual QString addressOf(const QString& path) const = 0;

    /// A path by which a Millrace that lacks the workspace finds the same file.
    virtual QString ownAddressOf(const QString& path) const = 0;

    qint64 size(const QString& path) const final;
    std::unique_ptr<QIODevice> open(const QString& path) const final;
    std::unique_ptr<FileWriter> create(const QString& path) const final;
    void replaceEnd(const QString& path, qint64 offset, QByteArrayView bytes) const final;
    void remove(const QString& path) const final;
    void flush(const QString& /*path*/) const final {}
    void createFolder(const QString& /*folder*/) const final {}

protected:
    /// The first bytes of a file, at most `most`, in the same round trip that finds it. Throws Unreadable.
    virtual std::pair<File, QByteArray> readStart(const QString& path, qint64 most) const = 0;

    /// Empty unless it was noted.
    virtual std::optional<qint64> fixedSizeOf(const QString& path) const = 0;
};

/// Null for a path whose storage is not remote.
const RemoteStorage* remoteStorageOf(const QString& path);

/// For a message: the address of what is on a server, and any other path as it is.
QString shownPath(const QString& path);

/// Makes a new file of this machine from one of any storage. `between` is called every few megabytes, and may throw.
void copyHere(const QString& from, const QString& to, const std::function<void()>& between);

} // namespace millrace::platform
