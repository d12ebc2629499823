#include "runtime/load/history/damage.h"

#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/file_identity.h"
#include "runtime/platform/permissions.h"

#include <QLockFile>
#include <QSaveFile>

namespace millrace::history {
namespace {

constexpr auto noticeName = "history-notice.txt";

QString asidePath(const QString& path, int number) {
    return QFileInfo(path).dir().filePath(QString("history-damaged-%1.sqlite").arg(number));
}

} // namespace

void setAside(const QString& path, const QString& identity, const Damaged& damage) {
    QLockFile lock(path + ".lock"); // Whoever makes the next one waits until all of this one's files are gone.
    if (!lock.lock()) {
        throw Failure(damage.message() + ". It cannot be set aside, since its folder cannot be written to.",
                      {.file = path});
    }
    if (platform::fileIdentity(path) != identity) {
        return;
    }
    int number = 1;
    while (QFile::exists(asidePath(path, number))) {
        ++number;
    }
    const QString aside = asidePath(path, number);
    if (QFile file(path); !file.rename(aside)) {
        throw Failure(damage.message() + ". It cannot be set aside: " + file.errorString(), {.file = path});
    }
    QFile::remove(aside + "-wal");
    QFile::rename(path + "-wal", aside + "-wal");
    QFile::remove(path + "-shm");

    const QString text = "The run history was damaged (" + damage.reason() + "), so it was set aside as " + aside +
                         ". The history starts anew. Your dataflows and tables are not affected.";
    qWarning("%s", qUtf8Printable(text));
    QSaveFile notice(QFileInfo(path).dir().filePath(noticeName));
    if (notice.open(QIODevice::WriteOnly) && notice.write(text.toUtf8()) > 0 && notice.commit()) {
        platform::restrictToOwner(notice.fileName());
    }
}

bool wasSetAside(const QString& path, const QString& identity) {
    return std::ranges::any_of(
        QFileInfo(path).dir().entryInfoList({"history-damaged-*.sqlite"}),
        [&](const QFileInfo& file) { return platform::fileIdentity(file.filePath()) == identity; });
}

QString damageNotice(const QString& workspace) {
    QFile notice(privatePath(workspace, noticeName));
    return notice.open(QIODevice::ReadOnly) ? QString::fromUtf8(notice.readAll()) : QString();
}

void dismissDamageNotice(const QString& workspace) {
    QFile::remove(privatePath(workspace, noticeName));
}

} // namespace millrace::history
