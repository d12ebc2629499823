#pragma once

#include <QMap>
#include <QString>

#include <functional>
#include <mutex>

namespace millrace {

/// The files that one query reads, each as it was when first opened, so that no load mixes two versions of one.
/// Any thread may use it.
class OpenedFiles {
public:
    void add(const QString& path);

    /// For when all has been read. Throws a Failure that names a file that has changed. Where another program is in
    /// the middle of writing one, it waits a few seconds for that to show.
    void checkWhole() const;

    /// Runs `work`. If that fails and a file has changed, the change is given as the cause.
    void blameChanges(const std::function<void()>& work) const;

private:
    QMap<QString, QString> stamps() const;
    void checkUnchanged() const;

    mutable std::mutex mutex_;
    QMap<QString, QString> stamps_;
};

} // namespace millrace
