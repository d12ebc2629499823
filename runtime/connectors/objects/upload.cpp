#include "runtime/connectors/objects/upload.h"

#include "runtime/platform/local_storage.h"
#include "runtime/query/evaluator/parallel.h"
#include "runtime/values/context/context.h"

#include <deque>

namespace millrace::objects {
namespace {

constexpr qint64 usualPart = 16 << 20;
constexpr qint64 mostParts = 10'000;
constexpr int partsAtOnce = 4;

class FileUpload {
public:
    FileUpload(Service& service, QString file, QString key)
        : service_(service), file_(std::move(file)), key_(std::move(key)), size_(platform::sizeOf(file_)),
          partSize_(std::max(usualPart, (size_ / mostParts) + 1)),
          tags_(std::max<qint64>(1, (size_ + partSize_ - 1) / partSize_)), left_(parts()) {}

    int parts() const { return int(tags_.size()); }

    /// Whoever sends the last part finishes the file.
    void send(int part) {
        if (parts() == 1) {
            return putFile(service_, file_, key_);
        }
        const std::unique_ptr<QIODevice> device = platform::localStorage().open(file_);
        const qint64 offset = part * partSize_;
        tags_[part] = service_.putPart(key_, id(), part, {device.get(), offset, std::min(partSize_, size_ - offset)});
        if (--left_ == 0) {
            service_.finishUpload(key_, id(), {tags_.begin(), tags_.end()}, size_);
        }
    }

private:
    QString id() {
        const std::scoped_lock lock(starting_);
        if (!id_) {
            id_ = service_.startUpload(key_);
        }
        return *id_;
    }

    Service& service_;
    QString file_;
    QString key_;
    qint64 size_;
    qint64 partSize_;
    std::vector<QString> tags_;
    std::atomic<int> left_;
    std::mutex starting_;
    std::optional<QString> id_;
};

} // namespace

void uploadFiles(Service& service, const QStringList& files, const QString& prefix) {
    std::deque<FileUpload> uploads;
    std::vector<std::pair<FileUpload*, int>> parts;
    for (const QString& file : files) {
        FileUpload& upload = uploads.emplace_back(service, file, prefix + file.section('/', -1));
        for (int part = 0; part < upload.parts(); ++part) {
            parts.emplace_back(&upload, part);
        }
    }
    std::atomic<size_t> next = 0;
    m::runOnThreads(int(std::min<size_t>(partsAtOnce, parts.size())), [&](const std::stop_token& stop) {
        for (size_t i = 0; !stop.stop_requested() && (i = next++) < parts.size();) {
            m::checkCancelled();
            parts[i].first->send(parts[i].second);
        }
    });
}

void putFile(Service& service, const QString& file, const QString& key) {
    constexpr qint64 largest = 5'000'000'000;
    const std::unique_ptr<QIODevice> device = platform::localStorage().open(file);
    Call call = service.putCall(key);
    if (device->size() > largest) {
        throw service.failure(call, "a file destination in object storage holds at most 5 GB. Load into a table");
    }
    call.upload = {device.get(), 0, device->size()};
    service.ask(call);
}

} // namespace millrace::objects
