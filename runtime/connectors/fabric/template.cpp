#include "runtime/connectors/fabric/template.h"

#include "model/dataflow/dataflow.h"
#include "model/dataflow/json_file.h"
#include "runtime/connectors/workspace/workspace.h"

#include <QJsonDocument>
#include <QUuid>

#include <zip.h>

namespace millrace::fabric {
namespace {

class Archive {
public:
    explicit Archive(QString path)
        : path_(std::move(path)),
          zip_(zip_open(QFile::encodeName(path_).constData(), ZIP_RDONLY, nullptr), zip_discard) {
        if (!zip_) {
            throw refusal(QFileInfo::exists(path_) ? "It is not a Power Query template, or it is cut short."
                                                   : "There is no such file.");
        }
    }

    std::optional<QByteArray> read(const char* part) const {
        constexpr qsizetype largest = 64 << 20;
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(zip_.get(), part, ZIP_FL_NOCASE),
                                                                      zip_fclose);
        if (!file) {
            return std::nullopt;
        }
        QByteArray bytes(largest + 1, Qt::Uninitialized);
        const zip_int64_t size = zip_fread(file.get(), bytes.data(), bytes.size());
        // The checksum is compared only when the end is asked for.
        if (char past = 0; size < 0 || size > largest || zip_fread(file.get(), &past, 1) < 0) {
            throw refusal(
                QString("Its %1 %2.").arg(part, size > largest ? "unpacks to more than 64 MB" : "is damaged"));
        }
        return bytes.first(size);
    }

    QJsonObject json(const char* part) const { return JsonFile(read(part).value_or("{}"), path_ + '/' + part).root(); }

    Failure refusal(const QString& why) const { return Failure(why, {.file = path_}); }

private:
    QString path_;
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
};

/// A template has the same keys as a dataflow in git, but with capitals.
QJsonObject inCamelCase(const QJsonObject& object) {
    QJsonObject changed;
    for (const QString& key : object.keys()) {
        if (!object[key].isNull()) {
            changed[key.left(1).toLower() + key.mid(1)] =
                object[key].isObject() ? inCamelCase(object[key].toObject()) : object[key];
        }
    }
    return changed;
}

QByteArray metadataOf(const QJsonObject& given, const QString& name) {
    QJsonObject metadata = inCamelCase(given);
    QJsonObject queries;
    for (const QJsonValue entry : given["QueriesMetadata"].toArray()) {
        QJsonObject query = inCamelCase(entry.toObject());
        query["queryId"] = query.value("queryId").toString(QUuid::createUuid().toString(QUuid::WithoutBraces));
        queries[entry["QueryName"].toString()] = query;
    }
    QJsonArray groups;
    for (const QJsonValue entry : given["QueryGroups"].toArray()) {
        groups << inCamelCase(entry.toObject());
    }
    metadata["formatVersion"] = "202502";
    metadata["name"] = name;
    metadata["queriesMetadata"] = queries;
    metadata["queryGroups"] = groups;
    return QJsonDocument(metadata).toJson();
}

QString nameFor(const Archive& archive, const QString& file, const QString& workspace) {
    QString name = archive.json("Metadata.json").value("Name").toString().trimmed();
    try {
        checkFolderName(name);
    } catch (const Failure&) {
        name = QFileInfo(file).completeBaseName();
    }
    return QDir(workspace).exists(name + suffixOf(ItemKind::Dataflow))
               ? freeItemName(workspace, ItemKind::Dataflow, name)
               : name;
}

} // namespace

QString importTemplate(const QString& file, const QString& workspace) {
    const Archive archive(file);
    const std::optional<QByteArray> mashup = archive.read("MashupDocument.pq");
    if (!mashup) {
        throw archive.refusal("It is not a Power Query template: it has no MashupDocument.pq.");
    }
    const QString name = nameFor(archive, file, workspace);
    const Dataflow dataflow = Dataflow::fromFiles(folderForItem(workspace, ItemKind::Dataflow, name),
                                                  {*mashup, metadataOf(archive.json("MashupMetadata.json"), name)});
    dataflow.save();
    return dataflow.folder();
}

} // namespace millrace::fabric
