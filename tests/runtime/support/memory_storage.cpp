#include "tests/runtime/support/memory_storage.h"

#include <QBuffer>

namespace millrace::test {

using platform::Entry;

class MemoryStorage::Writer final : public platform::FileWriter {
public:
    Writer(const MemoryStorage& storage, QString path) : storage_(storage), path_(std::move(path)) {}

    void append(QByteArrayView bytes) override { content_ += bytes; }

    void finish() override {
        if (!storage_.putIfAbsent(path_, content_, {})) {
            throw Failure("Could not write '" + path_ + "': it exists.");
        }
    }

private:
    const MemoryStorage& storage_;
    QString path_;
    QByteArray content_;
};

std::optional<Entry> MemoryStorage::describe(const QString& path) const {
    const std::scoped_lock lock(mutex_);
    const QString name = path.section('/', -1);
    if (files_.contains(path)) {
        return Entry{.name = name, .size = files_[path].size()};
    }
    return list(path) ? std::optional(Entry{.name = name, .isFolder = true}) : std::nullopt;
}

std::optional<std::vector<Entry>> MemoryStorage::list(const QString& folder) const {
    const std::scoped_lock lock(mutex_);
    std::vector<Entry> entries;
    for (const auto& [path, content] : files_) {
        const QString rest = path.mid(folder.size() + 1);
        const QString name = rest.section('/', 0, 0);
        if (path.startsWith(folder + '/') && (entries.empty() || entries.back().name != name)) {
            entries.push_back({.name = name, .isFolder = name != rest, .size = content.size()});
        }
    }
    return entries.empty() ? std::nullopt : std::optional(entries);
}

QStringList MemoryStorage::fileNames(const QString& folder) const {
    QStringList names;
    for (const Entry& entry : list(folder).value_or(std::vector<Entry>())) {
        if (!entry.isFolder) {
            names << entry.name;
        }
    }
    return names;
}

QString MemoryStorage::version(const QString& path) const {
    const std::scoped_lock lock(mutex_);
    return files_.contains(path) ? QString::number(qHash(files_[path])) : list(path) ? "folder" : QString();
}

std::unique_ptr<QIODevice> MemoryStorage::open(const QString& path) const {
    const std::scoped_lock lock(mutex_);
    if (!files_.contains(path)) {
        throw platform::Unreadable(path, "there is no such file");
    }
    auto file = std::make_unique<QBuffer>();
    file->setData(files_[path]);
    file->open(QIODevice::ReadOnly);
    return file;
}

std::unique_ptr<platform::FileWriter> MemoryStorage::create(const QString& path) const {
    return std::make_unique<Writer>(*this, path);
}

bool MemoryStorage::putIfAbsent(const QString& path, const QByteArray& content, const QString& /*draft*/) const {
    const std::scoped_lock lock(mutex_);
    return files_.try_emplace(path, content).second;
}

void MemoryStorage::replaceEnd(const QString& path, qint64 offset, QByteArrayView bytes) const {
    const std::scoped_lock lock(mutex_);
    files_.at(path) = files_.at(path).first(offset).append(bytes);
}

void MemoryStorage::move(const QString& from, const QString& to) const {
    const std::scoped_lock lock(mutex_);
    files_[to] = files_.at(from);
    files_.erase(from);
}

void MemoryStorage::remove(const QString& path) const {
    const std::scoped_lock lock(mutex_);
    files_.erase(path);
}

} // namespace millrace::test
