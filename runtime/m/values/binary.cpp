#include "runtime/m/values/binary.h"

#include "runtime/m/values/error.h"
#include "runtime/sources/stamps.h"

#include <QBuffer>
#include <QFile>
#include <QFileInfo>

namespace millrace::m {

std::unique_ptr<QIODevice> Binary::open() const {
    if (!path_.isEmpty()) {
        noteRead(stampOf(Readable::File, path_));
    }
    return openUnnoted();
}

std::unique_ptr<QIODevice> Binary::openUnnoted() const {
    if (path_.isEmpty()) {
        auto buffer = std::make_unique<QBuffer>();
        buffer->setData(bytes_);
        buffer->open(QIODevice::ReadOnly);
        return buffer;
    }
    auto file = std::make_unique<QFile>(path_);
    if (file->open(QIODevice::ReadOnly | QIODevice::Unbuffered)) {
        return file;
    }
    if (!file->exists()) {
        throw Error("DataSource.NotFound", "Could not find file '" + path_ + "'.", path_);
    }
    throw Error("DataSource.Error", "Could not read file '" + path_ + "': " + file->errorString() + ".", path_);
}

QByteArray Binary::bytes() const {
    return path_.isEmpty() ? bytes_ : open()->readAll();
}

qint64 Binary::size() const {
    return path_.isEmpty() ? bytes_.size() : QFileInfo(path_).size();
}

Value makeBinary(QByteArray bytes) {
    return make<Binary>(std::move(bytes));
}

Value makeFileBinary(const QString& path) {
    const auto binary = make<Binary>(QByteArray(), path);
    try {
        binary->openUnnoted();
    } catch (const Error&) {
        // A query may catch this, and must then be evaluated again once the file is there.
        noteRead(stampOf(Readable::File, path));
        throw;
    }
    return binary;
}

} // namespace millrace::m
