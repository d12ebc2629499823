#pragma once

#include "runtime/platform/storage.h"

#include <map>
#include <mutex>

namespace millrace::test {

/// Files that exist nowhere but in memory, as in an object store: a folder is only the start of their paths.
class MemoryStorage final : public platform::Storage {
public:
    /// While it lives, it has the paths below this one.
    static inline const QString root = "/millrace-memory";

    std::optional<platform::Entry> describe(const QString& path) const override;
    std::optional<std::vector<platform::Entry>> list(const QString& folder) const override;
    QStringList fileNames(const QString& folder) const override;
    QString version(const QString& path) const override;
    std::unique_ptr<QIODevice> open(const QString& path) const override;
    std::unique_ptr<platform::FileWriter> create(const QString& path) const override;
    bool putIfAbsent(const QString& path, const QByteArray& content, const QString& draft) const override;
    void replaceEnd(const QString& path, qint64 offset, QByteArrayView bytes) const override;
    void move(const QString& from, const QString& to) const override;
    void flush(const QString& /*path*/) const override {}
    void createFolder(const QString& /*folder*/) const override {}
    void remove(const QString& path) const override;

private:
    class Writer;

    mutable std::recursive_mutex mutex_;
    mutable std::map<QString, QByteArray> files_;
    platform::Mount mount_{root, *this};
};

} // namespace millrace::test
