#include "runtime/load/destinations/draft.h"

#include "runtime/platform/storage.h"

#include <QRegularExpression>
#include <QUuid>

namespace millrace {
namespace {

const QString markerStart = ".millrace-";
constexpr int idLength = 32;

/// The marker goes last, so that being killed here too leaves it for the next sweep.
void removeDraft(const QString& folder, const QString& id, const QSet<QString>& kept) {
    const QString marker = markerStart + id;
    const platform::Storage& storage = platform::storageOf(folder);
    for (const QString& name : storage.fileNames(folder)) {
        if (name.contains(id) && name != marker && !kept.contains(name)) {
            storage.remove(folder + "/" + name);
        }
    }
    storage.remove(folder + "/" + marker);
}

} // namespace

Draft::Draft(const QString& folder)
    : folder_(folder), id_(QUuid::createUuid().toString(QUuid::Id128)), marker_(folder + "/" + markerStart + id_) {
    platform::storageOf(folder).createFolder(folder);
    lock_.emplace(marker_);
}

Draft::~Draft() {
    removeDraft(folder_, id_, kept_);
}

void Draft::sweep(const QString& folder, const std::function<QSet<QString>()>& inUse) {
    static const QRegularExpression pattern(
        QString("^%1[0-9a-f]{%2}$").arg(QRegularExpression::escape(markerStart)).arg(idLength));
    for (const QString& marker : platform::storageOf(folder).fileNames(folder).filter(pattern)) {
        // Only once its owner is known to be gone can it be asked what that owner committed.
        if (const auto lock = platform::FileLock::attempt(folder + "/" + marker)) {
            removeDraft(folder, marker.right(idLength), inUse());
        }
    }
}

} // namespace millrace
