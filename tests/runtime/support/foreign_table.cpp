#include "tests/runtime/support/foreign_table.h"

#include "runtime/connectors/delta/log.h"
#include "runtime/query/engine/statement.h"
#include "tests/runtime/support/evaluation.h"

#include <QDateTime>
#include <QDir>
#include <QJsonDocument>
#include <QUrl>
#include <QUuid>

#include <zlib.h>

namespace millrace::test {
namespace {

QJsonObject objectOf(QString json, const QJsonObject& defaults = {}) {
    const QJsonDocument document = QJsonDocument::fromJson(json.replace('\'', '"').toUtf8());
    if (!document.isObject()) {
        throw Failure("This is no JSON object: " + json);
    }
    QVariantMap all = defaults.toVariantMap();
    all.insert(document.object().toVariantMap());
    return QJsonObject::fromVariantMap(all);
}

void writeFile(const QString& path, const QByteArray& bytes) {
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) < 0) {
        throw Failure(file.errorString(), {.file = path});
    }
}

QString base85(QByteArray bytes) {
    const QString digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    QString text;
    for (QDataStream words(bytes.append((4 - bytes.size() % 4) % 4, '\0')); !words.atEnd();) {
        quint32 word = 0;
        words >> word;
        for (quint32 unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) {
            text += digits[word / unit % 85];
        }
    }
    return text;
}

/// Delta's header, and a Roaring bitmap of one array container.
QByteArray bitmapOf(const QList<quint16>& rows) {
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out.setByteOrder(QDataStream::LittleEndian);
    out << 1681511377U << quint64(1) << 0U << 12346U << 1U << quint16(0) << quint16(rows.size() - 1) << 16U;
    for (const quint16 row : rows) {
        out << row;
    }
    return bytes;
}

} // namespace

ForeignTable::ForeignTable(QString path) : folder(std::move(path)) {
    QDir().mkpath(delta::logFolder(folder) + "/_sidecars");
}

ForeignTable& ForeignTable::describe(const QStringList& columns, const QString& more, const QStringList& features) {
    QJsonArray fields;
    for (const QString& column : columns) {
        const QStringList parts = column.split(' ');
        const QJsonObject mapping{{"delta.columnMapping.physicalName", parts.value(2)},
                                  {"delta.columnMapping.id", parts.value(3).toInt()}};
        fields.append(
            column.startsWith('{')
                ? objectOf(column)
                : QJsonObject{{"name", parts[0]}, {"type", parts[1]}, {"nullable", true}, {"metadata", mapping}});
    }
    const QString schema = QJsonDocument(QJsonObject{{"type", "struct"}, {"fields", fields}}).toJson();
    const QJsonArray named = QJsonArray::fromStringList(features);
    pending_ += delta::actionLine("protocol", features.isEmpty()
                                                  ? objectOf("{'minReaderVersion': 1, 'minWriterVersion': 2}")
                                                  : objectOf("{'minReaderVersion': 3, 'minWriterVersion': 7}",
                                                             {{"readerFeatures", named}, {"writerFeatures", named}}));
    pending_ += delta::actionLine("metaData", objectOf(more, {{"id", "foreign"}, {"schemaString", schema}}));
    return *this;
}

ForeignTable& ForeignTable::add(const QString& name, const QString& select, const QString& more,
                                const QString& options) {
    const QFileInfo file(folder + '/' + name);
    QDir().mkpath(file.path());
    run("COPY (" + select + ") TO " + engine::quoteText(file.filePath()) + " (FORMAT parquet" + options + ")");
    added_[name] = objectOf(more, {{"path", QString(QUrl::toPercentEncoding(name, "/="))},
                                   {"size", file.size()},
                                   {"modificationTime", QDateTime::currentMSecsSinceEpoch()}});
    pending_ += delta::actionLine("add", added_[name]);
    return *this;
}

ForeignTable& ForeignTable::action(const char* kind, const QString& json) {
    pending_ += delta::actionLine(kind, objectOf(json));
    return *this;
}

ForeignTable& ForeignTable::deleteRows(const QString& name, const QList<quint16>& rows, bool inFile) {
    const QByteArray bitmap = bitmapOf(rows);
    const QUuid id = QUuid::createUuid();
    QJsonObject vector{{"storageType", inFile ? "u" : "i"},
                       {"pathOrInlineDv", base85(inFile ? id.toRfc4122() : bitmap)},
                       {"sizeInBytes", bitmap.size()},
                       {"cardinality", rows.size()}};
    if (inFile) {
        QByteArray bytes;
        QDataStream(&bytes, QIODevice::WriteOnly)
            << quint8(1) << bitmap << quint32(crc32(0, reinterpret_cast<const Bytef*>(bitmap.data()), bitmap.size()));
        writeFile(folder + "/deletion_vector_" + id.toString(QUuid::WithoutBraces) + ".bin", bytes);
        vector["offset"] = 1;
    }
    const QJsonObject old = added_[name];
    added_[name]["deletionVector"] = vector;
    pending_ += delta::actionLine("add", added_[name]) + delta::actionLine("remove", old);
    return *this;
}

void ForeignTable::commit() {
    writeFile(delta::pathInLog(folder, version_++, ".json"), std::exchange(pending_, {}));
}

void ForeignTable::run(const QString& sql) {
    engine::Statement(testHost(m::Folding::Always).engine, {}).start(sql);
}

} // namespace millrace::test
