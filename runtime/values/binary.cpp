#include "runtime/values/binary.h"

#include "runtime/platform/remote_storage.h"
#include "runtime/values/context/observer.h"
#include "runtime/values/context/stamps.h"
#include "runtime/values/error.h"

#include <QBuffer>

namespace millrace::m {

Stamps Binary::origin() const {
    if (remote_) {
        return remoteStamp(StampKind::File, remote_->name, remote_->version);
    }
    return path_.isEmpty() ? Stamps() : stampOf(StampKind::File, path_);
}

std::unique_ptr<QIODevice> Binary::open() const {
    noteRead(origin());
    return openUnnoted();
}

std::unique_ptr<QIODevice> Binary::openUnnoted() const {
    if (!name().isEmpty()) {
        return remote_ ? remote_->open() : openFile(path_);
    }
    auto buffer = std::make_unique<QBuffer>();
    buffer->setData(bytes_);
    buffer->open(QIODevice::ReadOnly);
    return buffer;
}

bool Binary::hasLocalFile() const {
    return remote_ || (!path_.isEmpty() && platform::remoteStorageOf(path_) == nullptr);
}

QByteArray Binary::bytes() const {
    return name().isEmpty() ? bytes_ : open()->readAll();
}

qint64 Binary::size() const {
    return remote_ ? remote_->size : path_.isEmpty() ? bytes_.size() : platform::sizeOf(path_);
}

std::unique_ptr<QIODevice> openFile(const QString& path) {
    const platform::Storage& storage = platform::storageOf(path);
    try {
        return storage.open(path);
    } catch (const platform::Unreadable& failure) {
        if (!storage.exists(path)) {
            throw Error("DataSource.NotFound", "Could not find file '" + path + "'.", path);
        }
        throw Error("DataSource.Error", "Could not read file '" + path + "': " + failure.cause + ".", path);
    }
}

Value makeBinary(QByteArray bytes) {
    return make<Binary>(std::move(bytes));
}

Value makeFileBinary(const QString& path) {
    observer().readsPlace(path);
    observer().opensFile(path);
    stampOf(StampKind::File, path); // A query may go by its size alone.
    const auto binary = make<Binary>(QByteArray(), path);
    try {
        binary->openUnnoted();
    } catch (const Error&) {
        // A query may catch this, and must then be evaluated again once the file is there.
        noteRead(stampOf(StampKind::File, path));
        throw;
    }
    return binary;
}

} // namespace millrace::m
