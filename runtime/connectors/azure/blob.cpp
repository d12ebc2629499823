#include "runtime/connectors/azure/blob.h"

#include "runtime/connectors/connections/access.h"
#include "runtime/connectors/connections/downloads.h"
#include "runtime/query/evaluator/parallel.h"

namespace millrace::azure {
namespace {

class Blob final : public m::Remote, public std::enable_shared_from_this<Blob> {
public:
    Blob(AzureAccount account, QString container, BlobEntry entry, TransferOptions transferOptions)
        : account_(std::move(account)), container_(std::move(container)), entry_(std::move(entry)),
          transferOptions_(transferOptions), path_(connections::access().downloads->newFile()),
          present_((entry_.size + transferOptions.requestBytes - 1) / transferOptions.requestBytes) {
        name = account_.urlOf(container_).toString() + '/' + entry_.name;
        version = QString::fromLatin1(entry_.etag);
        size = entry_.size;
    }

    std::unique_ptr<QIODevice> open() const override;

    QString file() const override {
        fetch(0, size);
        return *path_;
    }

    /// A reader that has come far is likely to go on, so as much again is fetched ahead of it.
    void fetch(qint64 offset, qint64 count) const {
        const auto lock = connections::lockUnlessCancelled(fetching_);
        const qint64 first = offset / transferOptions_.requestBytes;
        const qint64 last = (offset + count - 1) / transferOptions_.requestBytes;
        if (count == 0 || missingIn(first, last).empty()) {
            return;
        }
        const std::vector<qint64> ranges =
            missingIn(first, last + std::min<qint64>(first, transferOptions_.requestsAtOnce - 1));
        failure_.attempt([&] { download(ranges); });
    }

private:
    void download(const std::vector<qint64>& ranges) const {
        std::atomic<size_t> next = 0;
        m::runOnThreads(std::min(int(ranges.size()), transferOptions_.requestsAtOnce),
                        [&](const std::stop_token& stop) {
                            QFile copy(*path_);
                            copy.open(QIODevice::ReadWrite | QIODevice::Unbuffered);
                            for (size_t i = 0; !stop.stop_requested() && (i = next++) < ranges.size();) {
                                const qint64 start = ranges[i] * transferOptions_.requestBytes;
                                account_.read(container_, entry_, start,
                                              std::min(transferOptions_.requestBytes, size - start), copy);
                                present_[ranges[i]] = 1;
                            }
                        });
    }

    std::vector<qint64> missingIn(qint64 first, qint64 last) const {
        std::vector<qint64> ranges;
        for (qint64 range = first; range <= last && range < std::ssize(present_); ++range) {
            if (present_[range] == 0) {
                ranges.push_back(range);
            }
        }
        return ranges;
    }

    AzureAccount account_;
    QString container_;
    BlobEntry entry_;
    TransferOptions transferOptions_;
    std::shared_ptr<const QString> path_;
    mutable std::timed_mutex fetching_;
    mutable connections::FailureMemo failure_;
    mutable std::vector<char> present_; ///< Not bits, since threads set them side by side.
};

class BlobReader final : public QIODevice {
public:
    BlobReader(std::shared_ptr<const Blob> blob, const QString& path)
        : blob_(std::move(blob)), copy_(m::openFile(path)) {
        QIODevice::open(ReadOnly | Unbuffered);
    }

    qint64 size() const override { return blob_->size; }

private:
    qint64 readData(char* data, qint64 most) override {
        const qint64 count = std::min(most, size() - pos());
        blob_->fetch(pos(), count);
        return copy_->seek(pos()) ? copy_->read(data, count) : -1;
    }

    qint64 writeData(const char* /*data*/, qint64 /*count*/) override { return -1; }

    std::shared_ptr<const Blob> blob_;
    std::unique_ptr<QIODevice> copy_;
};

std::unique_ptr<QIODevice> Blob::open() const {
    return std::make_unique<BlobReader>(shared_from_this(), *path_);
}

} // namespace

m::Value blobContent(const AzureAccount& account, const QString& container, const BlobEntry& entry,
                     TransferOptions transferOptions) {
    const QByteArray key = account.urlOf(container, entry.name).toEncoded() + ' ' + entry.etag;
    return m::make<m::Binary>(connections::access().downloads->once(
        key, [&] { return std::make_shared<Blob>(account, container, entry, transferOptions); }));
}

} // namespace millrace::azure
