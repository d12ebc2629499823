#include "runtime/load/destinations/draft.h"

#include "runtime/platform/local_storage.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/values/context/context.h"

#include <QRegularExpression>
#include <QUuid>

namespace millrace {
namespace {

const QString markerStart = ".millrace-";
constexpr int idLength = 32;

/// After this, another machine takes a draft for abandoned. One may commit until a day before.
constexpr std::chrono::days longestRemoteDraft(7);

QString markerIn(const QString& folder, const QString& id) {
    return folder + '/' + markerStart + id;
}

/// In a work folder. It is there from before the first request that writes, and then holds the version being committed.
QString noteIn(const QString& work, const QString& id) {
    return markerIn(work, id) + "-remote";
}

bool isMarker(const QString& name) {
    static const QRegularExpression pattern(
        QString("^%1[0-9a-f]{%2}$").arg(QRegularExpression::escape(markerStart)).arg(idLength));
    return name.contains(pattern);
}

QStringList filesOf(const platform::Storage& storage, const QString& folder, const QString& id,
                    const QSet<QString>& kept) {
    QStringList names = storage.fileNames(folder).filter(id);
    names.removeIf([&](const QString& name) { return isMarker(name) || kept.contains(name); });
    return names;
}

QString sharedWorkIn(const QString& folder, const QString& id) {
    return markerIn(folder, id) + "-shared";
}

/// With all that is in it. A link is not followed.
void removeFolder(const platform::Storage& storage, const QString& folder) {
    const auto entries = storage.list(folder);
    for (const platform::Entry& entry : entries.value_or(std::vector<platform::Entry>())) {
        const QString path = folder + '/' + entry.name;
        entry.isFolder && !entry.isLink ? removeFolder(storage, path) : storage.remove(path);
    }
    if (entries) {
        storage.remove(folder);
    }
}

/// In both of these the marker goes last, so that being killed here too leaves it for the next sweep.
void removeHere(const QString& folder, const QString& id, const QSet<QString>& kept) {
    const platform::Storage& storage = platform::storageOf(folder);
    removeFolder(storage, sharedWorkIn(folder, id));
    for (const QString& name : filesOf(storage, folder, id, kept)) {
        storage.remove(folder + '/' + name);
    }
    storage.remove(markerIn(folder, id));
}

/// False if something may be left. `unsent` names the files whose upload may have been cut off.
bool removeRemote(const platform::RemoteStorage& storage, const QString& folder, const QString& id,
                  const QSet<QString>& kept, const QStringList& unsent) {
    const m::ContextScope unstoppable(nullptr);
    try {
        for (const QString& name : unsent) {
            storage.abortUploads(folder + '/' + name);
        }
        removeFolder(storage, sharedWorkIn(folder, id));
        for (const QString& name : filesOf(storage, folder, id, kept)) {
            storage.removeFile(folder + '/' + name);
        }
        storage.removeFile(markerIn(folder, id));
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// Of a draft whose work folder is on this machine.
void removeBoth(const platform::RemoteStorage& storage, const QString& folder, const QString& work, const QString& id,
                const QSet<QString>& kept) {
    const QStringList unsent = filesOf(platform::localStorage(), work, id, {}).filter("part-" + id);
    if (!platform::localStorage().exists(noteIn(work, id)) || removeRemote(storage, folder, id, kept, unsent)) {
        return removeHere(work, id, {});
    }
    // Their names are all that the next sweep needs.
    for (const QString& name : unsent) {
        QFile::resize(work + '/' + name, 0);
    }
}

void sweepRemote(const platform::RemoteStorage& storage, const QString& folder,
                 const std::function<Draft::Committed()>& committed) {
    const QString work = storage.workFolder(folder);
    const QStringList own = platform::localStorage().fileNames(work);
    for (const QString& name : own) {
        const QString id = name.right(idLength);
        if (const auto lock = isMarker(name) ? platform::FileLock::attempt(markerIn(work, id)) : nullptr) {
            QFile note(noteIn(work, id));
            const QByteArray version = note.open(QIODevice::ReadOnly) ? note.readAll() : QByteArray();
            // Until someone has taken that version, the request to commit it may still be on its way.
            if (const Draft::Committed table = committed();
                version.isEmpty() || version.toLongLong() <= table.version) {
                removeBoth(storage, folder, work, id, table.names);
            }
        }
    }
    const QDateTime abandonedBefore = QDateTime::currentDateTimeUtc().addDays(-longestRemoteDraft.count());
    for (const platform::Entry& entry : storage.list(folder).value_or(std::vector<platform::Entry>())) {
        if (isMarker(entry.name) && entry.modified.isValid() && entry.modified < abandonedBefore) {
            const QString id = entry.name.right(idLength);
            removeRemote(storage, folder, id, committed().names, {"part-" + id});
        }
    }
}

} // namespace

Draft::Draft(const QString& folder)
    : folder_(folder), remote_(platform::remoteStorageOf(folder)),
      work_(remote_ != nullptr ? remote_->workFolder(folder) : folder),
      id_(QUuid::createUuid().toString(QUuid::Id128)) {
    platform::storageOf(work_).createFolder(work_);
    lock_.emplace(markerIn(work_, id_));
}

Draft::~Draft() {
    if (remote_ == nullptr) {
        removeHere(folder_, id_, kept_);
    } else if (!isInDoubt_) {
        removeBoth(*remote_, folder_, work_, id_, kept_);
    }
}

QString Draft::scratch() const {
    return markerIn(work_, id_) + "-scratch";
}

QString Draft::marker() {
    if (remote_ != nullptr) {
        markRemote();
    }
    return markerIn(folder_, id_);
}

QString Draft::sharedWorkFolder() const {
    return sharedWorkIn(folder_, id_);
}

void Draft::markRemote() {
    const std::scoped_lock lock(marking_);
    if (!markedAt_) {
        const auto now = std::chrono::system_clock::now();
        platform::createIfAbsent(noteIn(work_, id_), {}, noteIn(work_, id_) + "-new");
        remote_->putIfAbsent(markerIn(folder_, id_), {}, {});
        markedAt_ = now;
    } else if (std::chrono::system_clock::now() - *markedAt_ > longestRemoteDraft - std::chrono::days(1)) {
        throw Failure("This load into '" + folder_ +
                      "' has taken six days, so others may take its files for abandoned. Load it in partitions.");
    }
}

void Draft::publish(const QStringList& files) {
    if (remote_ == nullptr || files.isEmpty()) {
        return;
    }
    markRemote();
    remote_->upload(files, folder_);
    for (const QString& file : files) {
        remote_->noteFixedSize(folder_ + '/' + file.section('/', -1), platform::sizeOf(file));
        platform::localStorage().remove(file);
    }
}

bool Draft::commit(qint64 version, const QStringList& names, const std::function<bool()>& attempt) {
    if (platform::remoteStorageOf(folder_) != remote_) {
        throw Failure("The store of '" + folder_ + "' was moved while it was being loaded. Refresh again.");
    }
    if (remote_ != nullptr) {
        markRemote();
        platform::localStorage().replaceEnd(noteIn(work_, id_), 0, QByteArray::number(version));
        isInDoubt_ = true;
    }
    bool isCommitted = false;
    try {
        isCommitted = attempt();
    } catch (const Failure& failure) {
        if (!isInDoubt_ || failure.missingAccess().kind != MissingAccess::Kind::Nothing) {
            throw;
        }
        throw Failure(failure.message() + " The commit may have been made all the same. Retry the run, which finds "
                                          "that out and loads nothing twice.");
    }
    isInDoubt_ = false;
    if (isCommitted) {
        kept_ += QSet<QString>(names.begin(), names.end());
    }
    return isCommitted;
}

void Draft::sweep(const QString& folder, const std::function<Committed()>& committed) {
    if (const platform::RemoteStorage* remote = platform::remoteStorageOf(folder)) {
        return sweepRemote(*remote, folder, committed);
    }
    for (const QString& name : platform::storageOf(folder).fileNames(folder)) {
        // Only once its owner is known to be gone can it be asked what that owner committed.
        if (const auto lock = isMarker(name) ? platform::FileLock::attempt(folder + '/' + name) : nullptr) {
            removeHere(folder, name.right(idLength), committed().names);
        }
    }
}

} // namespace millrace
