#pragma once

#include "runtime/platform/files.h"

#include <QSet>

#include <atomic>

namespace millrace {

/// The files that one load is writing in a folder, known by the id in their names. Those that it does not keep go with
/// it. A hidden marker stays locked for as long as it lives, which tells a killed load's files from a slow one's.
class Draft {
public:
    /// Creates the folder if need be.
    explicit Draft(const QString& folder);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    /// The start of a name for data files, different at each call.
    QString newPrefix() { return "part-" + id_ + "-" + QString::number(prefixes_++) + "-"; }

    /// A path for a hidden file to work in.
    QString scratch() const { return marker_ + "-scratch"; }

    void keep(const QString& name) { kept_ << name; }

    /// Removes what killed loads have left in a folder, except the files that `inUse` names.
    static void sweep(const QString& folder, const std::function<QSet<QString>()>& inUse);

private:
    QString folder_;
    QString id_;
    QString marker_;
    std::optional<platform::FileLock> lock_;
    QSet<QString> kept_;
    std::atomic<int> prefixes_ = 0;
};

} // namespace millrace
