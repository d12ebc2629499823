#include "runtime/connectors/connections/user_file.h"

#include "model/dataflow/json_file.h"
#include "runtime/connectors/workspace/workspace.h"
#include "runtime/platform/files.h"

#include <QJsonDocument>
#include <QStandardPaths>

namespace millrace::connections {
namespace {

QString folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/millrace";
}

QJsonObject readAll() {
    return JsonFile::readIfPresent(folder() + "/sources.json").root();
}

} // namespace

QJsonObject readUserFile(const QString& section) {
    return readAll().value(section).toObject();
}

void changeUserFile(const QString& section, const std::function<void(QJsonObject&)>& change) {
    platform::createFolder(folder());
    const platform::FileLock lock(folder() + "/sources.lock");
    QJsonObject all = readAll();
    QJsonObject part = all[section].toObject();
    change(part);
    all[section] = part;
    JsonFile(QJsonDocument(all).toJson(), {}).save(folder() + "/sources.json");
}

} // namespace millrace::connections
