#include "runtime/platform/remote_storage.h"

#include "runtime/platform/files.h"
#include "runtime/platform/local_storage.h"

namespace millrace::platform {
namespace {

constexpr qint64 firstBlock = 64 << 10;
constexpr qint64 largestBlock = 16 << 20;

/// Fetches a block at a time. The blocks grow for as long as the reader goes straight on.
class RangeReader final : public QIODevice {
public:
    RangeReader(const RemoteStorage& storage, QString path, RemoteStorage::File file, QByteArray start)
        : storage_(storage), path_(std::move(path)), file_(std::move(file)), block_(std::move(start)) {
        QIODevice::open(ReadOnly | Unbuffered);
    }

    qint64 size() const override { return file_.size; }

private:
    qint64 readData(char* data, qint64 most) override {
        const qint64 count = std::clamp<qint64>(size() - pos(), 0, most);
        for (qint64 done = 0; done < count;) {
            const qint64 at = pos() + done;
            if (at < start_ || at >= start_ + block_.size()) {
                fetch(at, count - done);
            }
            const qint64 taken = std::min(count - done, start_ + block_.size() - at);
            std::copy_n(block_.constData() + (at - start_), taken, data + done);
            done += taken;
        }
        return count;
    }

    qint64 writeData(const char* /*data*/, qint64 /*count*/) override { return -1; }

    void fetch(qint64 at, qint64 wanted) {
        const qint64 ahead = at == start_ + block_.size() ? 4 * block_.size() : 0;
        const qint64 length = std::clamp(std::max(wanted, ahead), firstBlock, largestBlock);
        // A reader of a trailer goes on to what stands before it.
        const qint64 start = std::max<qint64>(0, std::min(at, size() - firstBlock));
        QByteArray block(std::min(length, size() - start), Qt::Uninitialized);
        storage_.readRange(path_, file_, start, {block.data(), size_t(block.size())});
        block_ = block;
        start_ = start;
    }

    const RemoteStorage& storage_;
    QString path_;
    RemoteStorage::File file_;
    QByteArray block_;
    qint64 start_ = 0;
};

[[noreturn]] void refuseWritingInPlace(const QString& path) {
    throw Failure("Could not write '" + path + "': object storage takes only whole files.");
}

} // namespace

qint64 RemoteStorage::size(const QString& path) const {
    const std::optional<qint64> fixed = fixedSizeOf(path);
    return fixed ? *fixed : Storage::size(path);
}

std::unique_ptr<QIODevice> RemoteStorage::open(const QString& path) const {
    const std::optional<qint64> fixed = fixedSizeOf(path);
    const auto [file, start] = fixed ? std::pair(File{*fixed}, QByteArray()) : readStart(path, firstBlock);
    return std::make_unique<RangeReader>(*this, path, file, start);
}

std::unique_ptr<FileWriter> RemoteStorage::create(const QString& path) const {
    refuseWritingInPlace(path);
}

void RemoteStorage::replaceEnd(const QString& path, qint64 /*offset*/, QByteArrayView /*bytes*/) const {
    refuseWritingInPlace(path);
}

void RemoteStorage::remove(const QString& path) const {
    try {
        removeFile(path);
    } catch (const Failure&) {
        return;
    }
}

const RemoteStorage* remoteStorageOf(const QString& path) {
    return dynamic_cast<const RemoteStorage*>(&storageOf(path));
}

QString shownPath(const QString& path) {
    const RemoteStorage* remote = remoteStorageOf(path);
    return remote != nullptr ? remote->addressOf(path) : path;
}

void copyHere(const QString& from, const QString& to, const std::function<void()>& between) {
    const RemoteStorage* remote = remoteStorageOf(from);
    if (remote == nullptr) {
        return cloneFile(from, to, between);
    }
    const std::unique_ptr<QIODevice> source = remote->open(from);
    const std::unique_ptr<FileWriter> copy = localStorage().create(to);
    while (!source->atEnd()) {
        between();
        copy->append(source->read(std::min(largestBlock, source->bytesAvailable())));
    }
    copy->finish();
}

} // namespace millrace::platform
