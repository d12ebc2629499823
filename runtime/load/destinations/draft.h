#pragma once

#include "runtime/platform/files.h"

#include <QSet>

#include <atomic>
#include <mutex>
#include <optional>

namespace millrace {

namespace platform {
class RemoteStorage;
}

/// The files that one load is writing in a folder, known by the id in their names. Those that it does not keep go with
/// it. A hidden marker stays locked for as long as it lives, which tells a killed load's files from a slow one's.
///
/// For a folder in a remote storage, the files are made in a work folder of this machine, which has the lock, and are
/// then uploaded. A second marker beside them lets another machine remove them, once it is a week old.
class Draft {
public:
    /// Creates the folder if need be.
    explicit Draft(const QString& folder);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const QString& folder() const { return folder_; }

    /// For another machine that is to write data files into the folder: a file that shows it to be the same folder, and
    /// a folder inside to work in, which goes with the draft.
    QString marker();
    QString sharedWorkFolder() const;

    /// Where to make data files. On this machine, that is the folder itself.
    const QString& workFolder() const { return work_; }

    /// The start of a name for data files, different at each call.
    QString newPrefix() { return "part-" + id_ + "-" + QString::number(prefixes_++) + "-"; }

    /// A path for a hidden file to work in, on this machine.
    QString scratch() const;

    /// Brings files of the work folder into the folder, under the same names. Several threads may be in it at once.
    void publish(const QStringList& files);

    /// Calls `attempt`, which says whether it has committed that version of a table, and then keeps the files `names`.
    /// If it throws, a server may have committed it nevertheless, so remote files stay until a sweep knows.
    bool commit(qint64 version, const QStringList& names, const std::function<bool()>& attempt);

    /// What a folder's table has committed. A folder of plain files has nothing.
    struct Committed {
        qint64 version = -1;
        QSet<QString> names;
    };

    /// Removes what killed loads have left in a folder, except what is committed.
    static void sweep(const QString& folder, const std::function<Committed()>& committed);

private:
    void markRemote();

    QString folder_;
    const platform::RemoteStorage* remote_;
    QString work_;
    QString id_;
    std::optional<platform::FileLock> lock_;
    QSet<QString> kept_;
    std::atomic<int> prefixes_ = 0;
    std::mutex marking_;
    std::optional<std::chrono::system_clock::time_point> markedAt_;
    bool isInDoubt_ = false;
};

} // namespace millrace
