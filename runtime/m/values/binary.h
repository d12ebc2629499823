#pragma once

#include "runtime/m/values/value.h"

#include <QIODevice>

namespace millrace::m {

/// Bytes in memory, or a file that is read only as far as needed.
class Binary final : public Object {
public:
    static constexpr Kind valueKind = Kind::Binary;

    explicit Binary(QByteArray bytes, QString path = {}) : bytes_(std::move(bytes)), path_(std::move(path)) {}

    /// Empty for bytes in memory.
    const QString& path() const { return path_; }

    std::unique_ptr<QIODevice> open() const;

    /// For a reader whose plan names the file, and so says when it counts as read.
    std::unique_ptr<QIODevice> openUnnoted() const;

    QByteArray bytes() const;
    qint64 size() const;

private:
    QByteArray bytes_;
    QString path_;
};

Value makeBinary(QByteArray bytes);

/// Raises an error that names the file if it cannot be read.
Value makeFileBinary(const QString& path);

} // namespace millrace::m
