#include "runtime/platform/permissions.h"

#include <QFile>

#include <filesystem>

namespace millrace::platform {

void restrictToOwner(const QString& path) {
    using std::filesystem::perms;
    const std::filesystem::path name = QFile::encodeName(path).toStdString();
    std::error_code error;
    const perms rights = std::filesystem::status(name, error).permissions();
    if (!error && (rights & (perms::group_all | perms::others_all)) != perms::none) {
        std::filesystem::permissions(name, rights & perms::owner_all, error);
    }
}

} // namespace millrace::platform
