#pragma once

#include "runtime/values/value.h"

#include <QIODevice>
#include <QMap>

namespace millrace::m {

/// Bytes that a server has. They hold nothing of an evaluator, and any thread may read them.
struct Remote {
    virtual ~Remote() = default;

    virtual std::unique_ptr<QIODevice> open() const = 0;

    /// A copy of all of it, which lasts as long as this does.
    virtual QString file() const = 0;

    QString name;
    QString version; ///< Changes when the bytes do.
    qint64 size = 0;
};

/// Bytes in memory, or in a file or on a server, where they are read only as far as needed.
class Binary final : public Object {
public:
    static constexpr Kind valueKind = Kind::Binary;

    explicit Binary(QByteArray bytes, QString path = {}) : bytes_(std::move(bytes)), path_(std::move(path)) {}
    explicit Binary(std::shared_ptr<const Remote> remote) : remote_(std::move(remote)) {}

    /// Empty unless it is one of the user's files.
    const QString& path() const { return path_; }

    /// Its path or its address. Empty for bytes in memory, as the next two are.
    const QString& name() const { return remote_ ? remote_->name : path_; }

    /// Whether `file` is on this machine. One in a remote storage is not, though the engine can read it.
    bool hasLocalFile() const;

    /// For a reader that needs a file. It may be a copy, which lasts as long as `remote` does.
    QString file() const { return remote_ ? remote_->file() : path_; }

    /// What reading it counts as.
    QMap<QString, QString> origin() const;

    const std::shared_ptr<const Remote>& remote() const { return remote_; }

    std::unique_ptr<QIODevice> open() const;

    /// For a reader whose plan names the origin, and so says when it counts as read.
    std::unique_ptr<QIODevice> openUnnoted() const;

    QByteArray bytes() const;
    qint64 size() const;

private:
    QByteArray bytes_;
    QString path_;
    std::shared_ptr<const Remote> remote_;
};

Value makeBinary(QByteArray bytes);

/// Both raise an error that names the file if it cannot be read.
Value makeFileBinary(const QString& path);
std::unique_ptr<QIODevice> openFile(const QString& path);

} // namespace millrace::m
