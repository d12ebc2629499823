#pragma once

#include "model/failure.h"

#include <QDateTime>
#include <QIODevice>

#include <functional>
#include <memory>
#include <optional>

namespace millrace::platform {

/// A file or a folder.
struct Entry {
    QString name;
    bool isFolder = false;
    bool isLink = false;
    qint64 size = 0;
    QDateTime modified;
    QDateTime created;
    QDateTime accessed;
    bool readOnly = false;
    std::optional<QString> version; ///< As `Storage::version` gives it, where that is known already.
};

/// A file that could not be opened or read.
class Unreadable : public Failure {
public:
    Unreadable(const QString& path, const QString& why)
        : Failure("Could not read '" + path + "': " + why + "."), cause(why) {}

    QString cause;
};

/// A new file that is written from its start to its end.
class FileWriter {
public:
    virtual ~FileWriter() = default;
    virtual void append(QByteArrayView bytes) = 0;

    /// Without this the file may be incomplete.
    virtual void finish() = 0;
};

/// Where tables and source files lie, with slashes between the names of a path. Any thread may use it. What fails
/// throws a Failure that names the file and the cause.
class Storage {
public:
    virtual ~Storage() = default;

    /// Empty if there is nothing at the path.
    virtual std::optional<Entry> describe(const QString& path) const = 0;

    /// What lies directly in a folder, by name. Empty if it is missing or cannot be read.
    virtual std::optional<std::vector<Entry>> list(const QString& folder) const = 0;

    /// Only the names of its files, in any order, which is quicker. A folder that is missing has none.
    virtual QStringList fileNames(const QString& folder) const = 0;

    /// Text that changes whenever a file is written. Empty if it is missing, and perhaps for a folder.
    virtual QString version(const QString& path) const = 0;

    /// The device can seek, to read a range. Throws Unreadable.
    virtual std::unique_ptr<QIODevice> open(const QString& path) const = 0;

    /// Fails if the file exists.
    virtual std::unique_ptr<FileWriter> create(const QString& path) const = 0;

    /// Makes a file appear with all of its content, or not at all. False if it exists already. `draft` is a free path
    /// that it may work in.
    virtual bool putIfAbsent(const QString& path, const QByteArray& content, const QString& draft) const = 0;

    /// Gives a file other bytes from `offset` to its end.
    virtual void replaceEnd(const QString& path, qint64 offset, QByteArrayView bytes) const = 0;

    /// Over whatever file is at `to`, in one step. For a remote storage, `from` is on this machine.
    virtual void move(const QString& from, const QString& to) const = 0;

    /// Waits until a file's content, or a folder's list of files, would survive a power cut.
    virtual void flush(const QString& path) const = 0;

    /// With those above it, unless they exist.
    virtual void createFolder(const QString& folder) const = 0;

    /// Removes a file or an empty folder. What cannot be removed stays.
    virtual void remove(const QString& path) const = 0;

    bool exists(const QString& path) const { return !version(path).isEmpty(); }

    /// The whole file, or what it has of a range.
    QByteArray read(const QString& path, qint64 offset = 0, std::optional<qint64> size = {}) const;

    /// Of a file. 0 if it is missing.
    virtual qint64 size(const QString& path) const { return describe(path).value_or(Entry()).size; }

    /// A new file.
    void write(const QString& path, QByteArrayView content) const;
};

/// The one that is mounted for the path, or that the finder gives, or else this machine's file system.
const Storage& storageOf(const QString& path);

/// Gives null for a path that it does not know, and otherwise a storage that lasts as long as the process.
using StorageFinder = const Storage* (*)(const QString& path);
void setStorageFinder(StorageFinder finder);

/// 0 if it is missing.
qint64 sizeOf(const QString& file);

/// Without `.`, `..` and doubled slashes. The `://` of an address stays.
QString cleanPath(const QString& path);

/// While it lives, the paths that start with `prefix` belong to `storage`.
class Mount {
public:
    Mount(QString prefix, const Storage& storage);
    Mount(const Mount&) = delete;
    Mount& operator=(const Mount&) = delete;
    ~Mount();

private:
    QString prefix_;
};

} // namespace millrace::platform
