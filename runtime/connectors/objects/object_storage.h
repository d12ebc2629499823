#pragma once

#include "runtime/connectors/objects/service.h"
#include "runtime/platform/remote_storage.h"

#include <QHash>

namespace millrace::objects {

/// The paths below `root`, as the objects below a location.
class ObjectStorage final : public platform::RemoteStorage {
public:
    /// `root` is a store's folder, or the address of a bucket or a container, which is only read.
    ObjectStorage(QString root, ObjectLocation location)
        : root_(std::move(root)), location_(std::move(location)), service_(Service::of(location_)) {}

    std::optional<platform::Entry> describe(const QString& path) const override;
    std::optional<std::vector<platform::Entry>> list(const QString& folder) const override;
    QStringList fileNames(const QString& folder) const override;
    QString version(const QString& path) const override;
    bool putIfAbsent(const QString& path, const QByteArray& content, const QString& draft) const override;
    void move(const QString& from, const QString& to) const override;

    File find(const QString& path) const override;
    void noteFixedSize(const QString& path, qint64 size) const override;
    void readRange(const QString& path, const File& file, qint64 offset, std::span<char> bytes) const override;
    bool hasFilesIn(const QString& folder) const override;
    void upload(const QStringList& files, const QString& folder) const override;
    void abortUploads(const QString& start) const override;
    void removeFile(const QString& path) const override;
    QString workFolder(const QString& folder) const override;
    QString addressOf(const QString& path) const override { return locationOf(path).usualAddress(); }
    QString ownAddressOf(const QString& path) const override { return locationOf(path).toString(); }

private:
    std::pair<File, QByteArray> readStart(const QString& path, qint64 most) const override;
    std::optional<qint64> fixedSizeOf(const QString& path) const override;

    ObjectLocation locationOf(const QString& path) const;
    QString keyOf(const QString& path) const;
    QString prefixOf(const QString& folder) const;
    bool alwaysExists(const QString& folder) const;
    Call rangeCall(const QString& path, qint64 offset, qint64 count) const;
    Answer fetch(const QString& path, const Call& call) const;

    QString root_;
    ObjectLocation location_;
    Service& service_;
    mutable std::mutex mutex_;
    mutable QHash<QString, qint64> fixedSizes_;
};

} // namespace millrace::objects
