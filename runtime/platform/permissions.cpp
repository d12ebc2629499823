#include "runtime/platform/permissions.h"

#include <QFile>

#include <sys/stat.h>

namespace millrace::platform {

void restrictToOwner(const QString& path) {
    constexpr mode_t others = S_IRWXG | S_IRWXO;
    const QByteArray name = QFile::encodeName(path);
    if (struct stat status{}; ::stat(name.constData(), &status) == 0 && (status.st_mode & others) != 0) {
        ::chmod(name.constData(), status.st_mode & S_IRWXU);
    }
}

} // namespace millrace::platform
