#include "runtime/platform/local_storage.h"

#include "runtime/platform/files.h"

#include <QDirIterator>

namespace millrace::platform {
namespace {

[[noreturn]] void failToWrite(const QFile& file) {
    throw Failure("Could not write '" + file.fileName() + "': " + file.errorString() + ".");
}

Entry entryOf(const QFileInfo& file) {
    return {file.fileName(),     file.isDir(),     file.isSymLink(), file.size(),
            file.lastModified(), file.birthTime(), file.lastRead(),  !file.isWritable()};
}

class LocalWriter final : public FileWriter {
public:
    explicit LocalWriter(const QString& path) : file_(path) {
        if (!file_.open(QIODevice::NewOnly | QIODevice::Unbuffered)) {
            failToWrite(file_);
        }
    }

    void append(QByteArrayView bytes) override {
        constexpr qsizetype worthFlushing = 64 << 10;
        // After a partial write, only the next attempt tells why.
        for (QByteArrayView rest = bytes; !rest.isEmpty();) {
            const qint64 written = file_.write(rest.data(), rest.size());
            if (written <= 0) {
                failToWrite(file_);
            }
            rest = rest.sliced(written);
        }
        if (bytes.size() >= worthFlushing) {
            startFlushing(file_);
        }
    }

    void finish() override { file_.close(); }

private:
    QFile file_;
};

class LocalStorage final : public Storage {
public:
    std::optional<Entry> describe(const QString& path) const override {
        const QFileInfo file(path);
        return file.exists() ? std::optional(entryOf(file)) : std::nullopt;
    }

    std::optional<std::vector<Entry>> list(const QString& folder) const override {
        if (const QFileInfo place(folder); !place.isDir() || !place.isReadable()) {
            return std::nullopt;
        }
        const QDir::Filters all = QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot;
        std::vector<Entry> entries;
        std::ranges::transform(QDir(folder).entryInfoList(all, QDir::Name), std::back_inserter(entries), entryOf);
        return entries;
    }

    QStringList fileNames(const QString& folder) const override {
        QStringList names;
        for (QDirIterator files(folder, QDir::Files | QDir::Hidden); files.hasNext();) {
            names << files.nextFileInfo().fileName();
        }
        return names;
    }

    QString version(const QString& path) const override { return changeStamp(path); }

    std::unique_ptr<QIODevice> open(const QString& path) const override {
        auto file = std::make_unique<QFile>(path);
        if (!file->open(QIODevice::ReadOnly | QIODevice::Unbuffered)) {
            throw Unreadable(path, file->errorString());
        }
        return file;
    }

    std::unique_ptr<FileWriter> create(const QString& path) const override {
        return std::make_unique<LocalWriter>(path);
    }

    bool putIfAbsent(const QString& path, const QByteArray& content, const QString& draft) const override {
        return createIfAbsent(path, content, draft);
    }

    void replaceEnd(const QString& path, qint64 offset, QByteArrayView bytes) const override {
        QFile file(path);
        if (!file.open(QIODevice::ReadWrite | QIODevice::ExistingOnly) || !file.seek(offset) ||
            file.write(bytes.data(), bytes.size()) != bytes.size() || !file.flush() ||
            !file.resize(offset + bytes.size())) {
            failToWrite(file);
        }
    }

    void move(const QString& from, const QString& to) const override { moveInto(from, to); }
    void flush(const QString& path) const override { flushToDisk(path); }
    void createFolder(const QString& folder) const override { platform::createFolder(folder); }

    void remove(const QString& path) const override {
        // A link to a folder stays, since what it leads to need not be empty.
        QFileInfo(path).isDir() ? QDir().rmdir(path) : QFile::remove(path);
    }
};

} // namespace

const Storage& localStorage() {
    // Never destroyed, since threads may still be using it while the program ends.
    static const Storage* const storage = new LocalStorage;
    return *storage;
}

} // namespace millrace::platform
