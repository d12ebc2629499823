#include "runtime/refresh/staged_copy.h"

#include "model/dataflow/json_file.h"
#include "runtime/m/observer.h"
#include "runtime/refresh/staging_area.h"
#include "runtime/sources/stamps.h"

#include <QCryptographicHash>
#include <QJsonDocument>
#include <QUrl>

namespace millrace {
namespace {

const QString description = "/table.json";

} // namespace

// Readable, and safe whatever the query is called.
QString stagedFolderName(const QString& query) {
    const QByteArray hash = QCryptographicHash::hash(query.toUtf8(), QCryptographicHash::Sha256).toHex();
    return QString::fromLatin1(QUrl::toPercentEncoding(query, " ", ".").left(60) + '-' + hash.left(12));
}

void describeStagedCopy(const QString& folder, const plan::StagedTable& copy) {
    QJsonArray columns;
    for (int i = 0; i < copy.schema.size(); ++i) {
        const auto& [type, proven] = copy.schema.columns[i];
        columns << QJsonObject{{"name", (*copy.schema.names)[i]},     {"kind", int(type.type().kind)},
                               {"nullable", type.type().nullable},    {"claim", type.type().claim},
                               {"storage", int(proven.storage)},      {"scale", proven.scale},
                               {"value", copy.scan.columns[i].value}, {"error", copy.scan.columns[i].error}};
    }
    QJsonArray files;
    for (const QString& file : copy.scan.files) {
        files << QFileInfo(file).fileName();
    }
    const QJsonObject json{{"formatVersion", 1},       {"columns", columns},       {"files", files},
                           {"width", copy.scan.width}, {"order", copy.scan.order}, {"bytes", copy.bytes}};
    QFile file(folder + description);
    if (!file.open(QIODevice::WriteOnly) || file.write(QJsonDocument(json).toJson()) < 0 || !file.flush()) {
        throw Failure("Could not write '" + file.fileName() + "': " + file.errorString() + '.');
    }
}

plan::TableRef openStagedCopy(const QString& dataflowFolder, const QString& query) {
    const QString folder = stagingFolder(dataflowFolder) + '/' + stagedFolderName(query);
    const m::Stamps origin = stampOf(Readable::Folder, folder);
    m::observer().opensFile(folder + description); // A refresh of that dataflow replaces it with the data files.
    const QJsonObject json = JsonFile::readIfPresent(folder + description).root();
    if (!json.contains("files")) {
        return {};
    }
    plan::ParquetScan scan{.width = json["width"].toInt(), .order = json["order"].toString(), .alike = true};
    for (const QJsonValue file : json["files"].toArray()) {
        scan.files << folder + '/' + file.toString();
    }
    QStringList names;
    std::vector<plan::Column> columns;
    for (const QJsonValue column : json["columns"].toArray()) {
        names << column["name"].toString();
        columns.push_back(
            {m::makeType({m::Kind(column["kind"].toInt()), column["nullable"].toBool(), column["claim"].toString()}),
             {plan::Storage(column["storage"].toInt()), column["scale"].toInt()}});
        scan.columns.push_back({column["value"].toString(), column["error"].toString()});
    }
    return plan::StagedTable{
        .schema = plan::Schema(names, columns), .scan = scan, .bytes = json["bytes"].toInteger(), .origin = origin}
        .open();
}

} // namespace millrace
