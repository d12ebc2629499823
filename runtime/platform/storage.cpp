#include "runtime/platform/storage.h"

#include "runtime/platform/local_storage.h"

#include <QDir>

#include <atomic>
#include <map>
#include <mutex>
#include <shared_mutex>

namespace millrace::platform {
namespace {

std::shared_mutex mounting;
std::map<QString, const Storage*> mounted;
std::atomic<StorageFinder> find = nullptr;

} // namespace

QByteArray Storage::read(const QString& path, qint64 offset, std::optional<qint64> size) const {
    const std::unique_ptr<QIODevice> file = open(path);
    const qint64 rest = offset < 0 ? 0 : std::max<qint64>(file->size() - offset, 0);
    QByteArray bytes(std::clamp<qint64>(size.value_or(rest), 0, rest), Qt::Uninitialized);
    const qint64 count = bytes.isEmpty() ? 0 : file->seek(offset) ? file->read(bytes.data(), bytes.size()) : -1;
    if (count < 0) {
        throw Unreadable(path, file->errorString());
    }
    bytes.truncate(count);
    return bytes;
}

void Storage::write(const QString& path, QByteArrayView content) const {
    const std::unique_ptr<FileWriter> file = create(path);
    file->append(content);
    file->finish();
}

const Storage& storageOf(const QString& path) {
    const std::shared_lock lock(mounting);
    for (const auto& [prefix, storage] : mounted) {
        if (path.startsWith(prefix)) {
            return *storage;
        }
    }
    const StorageFinder finder = find;
    const Storage* found = finder != nullptr ? finder(path) : nullptr;
    return found != nullptr ? *found : localStorage();
}

void setStorageFinder(StorageFinder finder) {
    find = finder;
}

QString cleanPath(const QString& path) {
    const qsizetype scheme = path.startsWith('/') ? -1 : path.indexOf("://");
    return scheme < 0 ? QDir::cleanPath(path) : path.first(scheme + 2) + QDir::cleanPath(path.sliced(scheme + 2));
}

Mount::Mount(QString prefix, const Storage& storage) : prefix_(std::move(prefix)) {
    const std::scoped_lock lock(mounting);
    mounted[prefix_] = &storage;
}

Mount::~Mount() {
    const std::scoped_lock lock(mounting);
    mounted.erase(prefix_);
}

qint64 sizeOf(const QString& file) {
    return storageOf(file).size(file);
}

} // namespace millrace::platform
