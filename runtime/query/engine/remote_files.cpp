#include "runtime/query/engine/remote_files.h"

#include "runtime/platform/remote_storage.h"
#include "runtime/values/context/context.h"

#include <QCache>
#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <deque>
#include <map>
#include <mutex>

namespace millrace::engine {
namespace {

using FileId = std::pair<dev_t, ino_t>;

struct Placeholder {
    const platform::RemoteStorage* storage = nullptr;
    QString path;
    platform::RemoteStorage::File file;
    QString own;
    std::exception_ptr failure; ///< Of the last fetch that failed.
};

std::atomic<bool> arePlaceholdersInUse = false;

class Placeholders {
public:
    static Placeholders& all() {
        static Placeholders placeholders;
        return placeholders;
    }

    Placeholders() = default;
    Placeholders(const Placeholders&) = delete;
    Placeholders& operator=(const Placeholders&) = delete;
    ~Placeholders() { arePlaceholdersInUse = false; }

    QString folder() const { return folder_.path() + '/'; }

    QString pathFor(const platform::RemoteStorage& storage, const QString& path) {
        const platform::RemoteStorage::File file = storage.find(path);
        const std::scoped_lock lock(mutex_);
        Placeholder*& known = byContent_[{&storage, path, file.size, file.version}];
        // Whatever tidies the temporary folder may have removed it.
        if (known == nullptr || !QFile::exists(known->own)) {
            const QString parent = folder() + QString::number(made_.size());
            QFile own(parent + '/' + path.section('/', -1));
            struct stat status{};
            if (!folder_.isValid() || !QDir().mkpath(parent) || !own.open(QIODevice::NewOnly) ||
                !own.resize(file.size) || fstat(own.handle(), &status) != 0) {
                throw Failure("Could not write a temporary file in '" + QDir::tempPath() + "': " + own.errorString() +
                              '.');
            }
            known = &made_.emplace_back(Placeholder{&storage, path, file, own.fileName()});
            byId_[{status.st_dev, status.st_ino}] = known;
            arePlaceholdersInUse = true;
        }
        return known->own;
    }

    Placeholder* openAs(int descriptor) {
        struct stat status{};
        if (fstat(descriptor, &status) != 0) {
            return nullptr;
        }
        const std::scoped_lock lock(mutex_);
        const auto found = byId_.find({status.st_dev, status.st_ino});
        return found != byId_.end() && found->second->file.size == status.st_size ? found->second : nullptr;
    }

    /// False if it fails. Footers are kept, since each statement about a file reads its footer anew.
    bool read(Placeholder& placeholder, qint64 offset, std::span<char> bytes) {
        constexpr qint64 trailer = 8;
        const qint64 count = std::ssize(bytes);
        const bool isFooter = offset + count + trailer >= placeholder.file.size;
        const QString key = QString("%1 %2 ").arg(offset).arg(count) + placeholder.own;
        std::unique_lock lock(mutex_);
        if (const QByteArray* kept = isFooter ? footers_.object(key) : nullptr) {
            std::ranges::copy(*kept, bytes.begin());
            return true;
        }
        m::Context context{.stop = fetching_.get_token()};
        lock.unlock();
        try {
            const m::ContextScope scope(context);
            placeholder.storage->readRange(placeholder.path, placeholder.file, offset, bytes);
        } catch (...) {
            lock.lock();
            placeholder.failure = std::current_exception();
            return false;
        }
        lock.lock();
        if (isFooter) {
            footers_.insert(key, new QByteArray(bytes.data(), count), count);
        }
        return true;
    }

    /// Counts the statements that read placeholders, and have not been asked to stop.
    void countReaders(int change) {
        const std::scoped_lock lock(mutex_);
        readers_ += change;
        if (readers_ == 0) {
            fetching_.request_stop();
        } else if (fetching_.stop_requested()) {
            fetching_ = {};
        }
    }

    QString explain(QString message) {
        const QRegularExpression named(QRegularExpression::escape(folder()) + R"((\d+)/)");
        const std::scoped_lock lock(mutex_);
        for (const QRegularExpressionMatch& match : named.globalMatch(QString(message))) {
            const size_t number = match.captured(1).toULongLong();
            if (number >= made_.size()) {
                continue;
            }
            if (made_[number].failure && message.contains(qt_error_string(EREMOTEIO))) {
                std::rethrow_exception(made_[number].failure);
            }
            message.replace(made_[number].own, made_[number].path);
        }
        return message;
    }

private:
    static constexpr qsizetype mostFooterBytes = 64 << 20;

    QTemporaryDir folder_{QDir::temp().filePath("millrace-placeholders")};
    std::mutex mutex_;
    std::deque<Placeholder> made_;
    std::map<std::tuple<const void*, QString, qint64, QString>, Placeholder*> byContent_;
    std::map<FileId, Placeholder*> byId_;
    QCache<QString, QByteArray> footers_{mostFooterBytes};
    int readers_ = 0;
    std::stop_source fetching_;
};

class Reader {
public:
    explicit Reader(const std::stop_token& stop) {
        Placeholders::all().countReaders(1);
        stopping_.emplace(stop, [this] { leave(); });
    }

    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { leave(); }

private:
    void leave() {
        if (!hasLeft_.exchange(true)) {
            Placeholders::all().countReaders(-1);
        }
    }

    std::atomic<bool> hasLeft_ = false;
    std::optional<std::stop_callback<std::function<void()>>> stopping_;
};

} // namespace

QString enginePath(const QString& file) {
    const platform::RemoteStorage* storage = platform::remoteStorageOf(file);
    return storage == nullptr ? file : Placeholders::all().pathFor(*storage, file);
}

bool namesPlaceholder(const QString& sql) {
    return arePlaceholdersInUse && sql.contains(Placeholders::all().folder().section('/', -2));
}

std::shared_ptr<void> readPlaceholdersUntil(const std::stop_token& stop) {
    return std::make_shared<Reader>(stop);
}

QString withoutPlaceholders(QString message) {
    return arePlaceholdersInUse ? Placeholders::all().explain(std::move(message)) : message;
}

/// Takes the place of the C library's `pread` for the whole process.
[[gnu::visibility("default")]] ssize_t readAt(int descriptor, void* bytes, size_t count, off_t offset) asm("pread");

ssize_t readAt(int descriptor, void* bytes, size_t count, off_t offset) {
    Placeholder* placeholder = arePlaceholdersInUse ? Placeholders::all().openAs(descriptor) : nullptr;
    if (placeholder == nullptr) {
        return syscall(SYS_pread64, descriptor, bytes, count, offset);
    }
    const size_t within = std::clamp<qint64>(placeholder->file.size - offset, 0, qint64(count));
    if (within > 0 && !Placeholders::all().read(*placeholder, offset, {static_cast<char*>(bytes), within})) {
        errno = EREMOTEIO;
        return -1;
    }
    return ssize_t(within);
}

} // namespace millrace::engine
