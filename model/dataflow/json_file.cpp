#include "model/dataflow/json_file.h"

#include "model/dataflow/json_layout.h"
#include "model/m/document.h"
#include "model/save_file.h"

#include <QFile>
#include <QJsonDocument>

namespace millrace {

JsonFile::JsonFile(QByteArray bytes, QString name) : bytes_(std::move(bytes)), name_(std::move(name)) {
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(bytes_, &error);
    if (error.error != QJsonParseError::NoError) {
        throw Failure(QString("The file is not valid JSON: %1.").arg(error.errorString()), locate(error.offset));
    }
    if (!document.isObject()) {
        throw Failure("The file must hold a JSON object, in braces.", locate(0));
    }
    root_ = document.object();
}

QJsonValue JsonFile::typed(const QStringList& path, QJsonValue::Type type, const char* wanted,
                           const QString& query) const {
    const QJsonObject parent = path.size() == 1 ? root_ : object(path.first(path.size() - 1), query);
    const QJsonValue value = parent.value(path.last());
    if (value.isUndefined() || value.isNull()) {
        return {};
    }
    if (value.type() != type) {
        fail(path, QString("\"%1\" must be %2.").arg(path.last(), QLatin1String(wanted)), query);
    }
    return value;
}

QJsonObject JsonFile::object(const QStringList& path, const QString& query) const {
    return typed(path, QJsonValue::Object, "an object, in braces", query).toObject();
}

std::optional<QString> JsonFile::text(const QStringList& path, const QString& query) const {
    const QJsonValue value = typed(path, QJsonValue::String, "text, in quotes", query);
    return value.isNull() ? std::nullopt : std::optional(value.toString());
}

std::optional<bool> JsonFile::logical(const QStringList& path, const QString& query) const {
    const QJsonValue value = typed(path, QJsonValue::Bool, "true or false", query);
    return value.isNull() ? std::nullopt : std::optional(value.toBool());
}

std::optional<int> JsonFile::wholeNumber(const QStringList& path, const QString& query) const {
    const QJsonValue value = typed(path, QJsonValue::Double, "a whole number", query);
    if (value.isNull()) {
        return std::nullopt;
    }
    if (value.toInt() != value.toDouble()) {
        fail(path, QString("\"%1\" must be a whole number of at most nine digits.").arg(path.last()), query);
    }
    return value.toInt();
}

Location JsonFile::locationOf(const QStringList& path) const {
    return locate(json::offsetOf(bytes_, path).value_or(0));
}

void JsonFile::fail(const QStringList& path, const QString& message, const QString& query) const {
    Location location = locationOf(path);
    location.query = query;
    throw Failure(message, location);
}

JsonFile JsonFile::with(const QStringList& path, const QJsonValue& value) const {
    return {json::put(bytes_, path, value), name_};
}

JsonFile JsonFile::without(const QStringList& path) const {
    return {json::remove(bytes_, path), name_};
}

JsonFile JsonFile::withKeyRenamed(const QStringList& path, const QString& key) const {
    return {json::rename(bytes_, path, key), name_};
}

Location JsonFile::locate(qsizetype offset) const {
    const QString before = QString::fromUtf8(bytes_.left(offset));
    return syntax::locateInText(before, static_cast<int>(before.size()), name_);
}

JsonFile JsonFile::readIfPresent(const QString& path) {
    QFile file(path);
    if (file.exists() && !file.open(QIODevice::ReadOnly)) {
        throw Failure("The file cannot be read: " + file.errorString() + '.', {.file = path});
    }
    JsonFile json(file.isOpen() ? file.readAll() : "{\n  \"formatVersion\": 1\n}\n", path);
    if (json.wholeNumber({"formatVersion"}) > 1) {
        json.fail({"formatVersion"}, "The file has a later format than this Millrace reads. Open it with a newer one.");
    }
    return json;
}

void JsonFile::save(const QString& path) const {
    saveFile(path, bytes_, "The file cannot be saved");
}

} // namespace millrace
