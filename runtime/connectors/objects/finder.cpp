#include "runtime/connectors/objects/finder.h"

#include "runtime/connectors/objects/object_storage.h"
#include "runtime/connectors/objects/store_file.h"
#include "runtime/platform/files.h"

#include <QRegularExpression>

namespace millrace::objects {
namespace {

/// One for each root and `stamp`.
const platform::Storage* storageAt(const QString& root, const QString& stamp,
                                   const std::function<ObjectLocation()>& locate) {
    static std::mutex mutex;
    // Never destroyed, since threads may still be using one while the program ends.
    static auto* const all = new std::map<std::pair<QString, QString>, ObjectStorage>;
    const std::scoped_lock lock(mutex);
    const auto found = all->find({root, stamp});
    return &(found != all->end() ? found : all->try_emplace({root, stamp}, root, locate()).first)->second;
}

const platform::Storage* findStorage(const QString& path) {
    // Later names may hold anything. An emulator has its account before the container.
    static const QRegularExpression container(
        R"(\A(?:s3://[^/]+|s3:https?://[^/]+/[^/]+|azure:https?://[^/]+/[^/]+(?:/[^/;?]+)?))");
    static const QRegularExpression store(R"(\.(?:Lakehouse|Warehouse|KQLDatabase)(?=/(?:Tables|Files)(?:/|\z)))");
    if (const QString start = path.startsWith('/') ? QString() : container.match(path).captured(); !start.isEmpty()) {
        ObjectLocation location = ObjectLocation::of(start);
        location.path.clear();
        return storageAt(start.startsWith("s3") ? start : location.toString(), location.endpoint,
                         [&] { return location; });
    }
    for (const QRegularExpressionMatch& match : store.globalMatch(path)) {
        const QString folder = path.first(match.capturedEnd());
        if (const QString stamp = platform::changeStamp(StoreFile::pathIn(folder)); !stamp.isEmpty()) {
            return storageAt(folder, stamp, [&] { return StoreFile::of(folder).value_or(StoreFile()).resolved(); });
        }
    }
    return nullptr;
}

} // namespace

void installStorage() {
    platform::setStorageFinder(findStorage);
}

} // namespace millrace::objects
