#include "ui/document/recovery.h"

#include "runtime/platform/permissions.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>

#include <filesystem>

namespace millrace::ui {
namespace {

QString recoveryFolder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/millrace/recovery";
}

QString recoveryPath(const Dataflow& dataflow) {
    const QByteArray hash = QCryptographicHash::hash(dataflow.folder().toUtf8(), QCryptographicHash::Sha256);
    return recoveryFolder() + '/' + hash.toHex().left(32) + ".json";
}

/// Atomic, but not flushed to the disk as QSaveFile would: this runs at every keystroke.
bool replaceFile(const QString& path, const QByteArray& bytes) {
    QFile file(path + ".new");
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.flush()) {
        return false;
    }
    file.close();
    std::error_code error;
    std::filesystem::rename(file.filesystemFileName(), QFile(path).filesystemFileName(), error);
    return !error;
}

QJsonObject toJson(const DataflowFiles& files) {
    QJsonObject json{{"mashup", QString::fromLatin1(files.mashup.toBase64())},
                     {"metadata", QString::fromLatin1(files.metadata.toBase64())}};
    if (files.settings) {
        json["settings"] = QString::fromLatin1(files.settings->toBase64());
    }
    return json;
}

DataflowFiles filesIn(const QJsonObject& json) {
    const auto bytes = [&json](const char* key) { return QByteArray::fromBase64(json[key].toString().toLatin1()); };
    return {bytes("mashup"), bytes("metadata"),
            json.contains("settings") ? std::optional(bytes("settings")) : std::nullopt};
}

} // namespace

void writeRecovery(const UnsavedWork& work) {
    QJsonObject json = toJson(work.dataflow.files());
    json["folder"] = work.dataflow.folder();
    json["saved"] = toJson(work.saved);
    if (work.draft) {
        json["draft"] = QJsonObject{
            {"query", work.draft->place.query}, {"step", work.draft->place.step}, {"text", work.draft->text}};
    }
    QDir().mkpath(recoveryFolder());
    platform::restrictToOwner(recoveryFolder());
    if (!replaceFile(recoveryPath(work.dataflow), QJsonDocument(json).toJson())) {
        qWarning("Cannot keep unsaved work in %s", qPrintable(recoveryFolder()));
    }
}

void removeRecovery(const Dataflow& dataflow) {
    QFile::remove(recoveryPath(dataflow));
}

std::optional<UnsavedWork> readRecovery(const Dataflow& dataflow) {
    QFile file(recoveryPath(dataflow));
    if (!file.open(QIODevice::ReadOnly)) {
        return std::nullopt;
    }
    const QJsonObject json = QJsonDocument::fromJson(file.readAll()).object();
    std::optional<Draft> draft;
    if (const QJsonValue kept = json["draft"]; kept.isObject()) {
        draft = Draft{{kept["query"].toString(), kept["step"].toString()}, kept["text"].toString()};
    }
    try {
        return UnsavedWork{Dataflow::fromFiles(dataflow.folder(), filesIn(json)), draft,
                           filesIn(json["saved"].toObject())};
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace millrace::ui
