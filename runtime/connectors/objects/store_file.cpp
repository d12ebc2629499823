#include "runtime/connectors/objects/store_file.h"

#include "model/dataflow/json_file.h"
#include "runtime/connectors/objects/service.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/files.h"
#include "runtime/values/context/context.h"

#include <QFileInfo>

namespace millrace::objects {

std::optional<StoreFile> StoreFile::of(const QString& storeFolder) {
    if (!QFileInfo::exists(pathIn(storeFolder))) {
        return std::nullopt;
    }
    const JsonFile file = JsonFile::readIfPresent(pathIn(storeFolder));
    for (const QString& key : file.root().keys()) {
        if (!QStringList{"formatVersion", "location", "endpoint"}.contains(key)) {
            file.fail({key}, "A store has a \"location\" and an \"endpoint\", and no \"" + key +
                                 "\". Credentials go under Data sources, or in variables.");
        }
    }
    const StoreFile store{file.text({"location"}).value_or(QString()), file.text({"endpoint"}).value_or(QString())};
    try {
        store.resolved();
    } catch (const Failure& failure) {
        file.fail({"location"}, failure.message());
    }
    return store;
}

void StoreFile::save(const QString& storeFolder) const {
    resolved();
    const JsonFile file = JsonFile::readIfPresent(pathIn(storeFolder)).with({"location"}, location.trimmed());
    (endpoint.trimmed().isEmpty() ? file.without({"endpoint"}) : file.with({"endpoint"}, endpoint.trimmed()))
        .save(pathIn(storeFolder));
}

void checkReachable(const ObjectLocation& location, const std::stop_token& stop) {
    m::Context context{.stop = stop};
    const m::ContextScope scope(context);
    std::vector<Object> found;
    Service::of(location).forgetSignIn();
    Service::of(location).listPage(location.path.isEmpty() ? QString() : location.path + '/', {}, 1, found);
}

QString createStore(const QString& workspace, ItemKind kind, const QString& name, const StoreFile& file) {
    QString folder = folderForItem(workspace, kind, name);
    file.resolved();
    platform::createFolder(folder);
    file.save(folder);
    return folder;
}

} // namespace millrace::objects
