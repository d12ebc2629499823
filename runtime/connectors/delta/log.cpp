#include "runtime/connectors/delta/log.h"

#include "runtime/connectors/delta/properties.h"
#include "runtime/connectors/delta/replay.h"
#include "runtime/platform/remote_storage.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrl>

namespace millrace::delta {
namespace {

constexpr int versionDigits = 20;

const QStringList knownReaderFeatures = {"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint",
                                         "vacuumProtocolCheck"};

QStringList featuresOf(const Snapshot& table, const char* key) {
    return table.protocol[QLatin1String(key)].toVariant().toStringList();
}

bool hasInvariants(const QJsonValue& type) {
    const auto isBound = [](const QJsonValue& field) {
        return field[u"metadata"].toObject().contains(u"delta.invariants") || hasInvariants(field[u"type"]);
    };
    const QJsonArray fields = type[u"fields"].toArray();
    return type.isObject() &&
           (std::any_of(fields.begin(), fields.end(), isBound) || hasInvariants(type[u"elementType"]) ||
            hasInvariants(type[u"keyType"]) || hasInvariants(type[u"valueType"]));
}

/// Another writer may have changed a column's type and kept its metadata.
QString mTypeOf(const QJsonValue& field) {
    const QString marked = field[u"metadata"][QLatin1String(mTypeKey)].toString();
    return !marked.isEmpty() && storedTypeOf(marked) == field[u"type"].toString("nested") ? marked : QString();
}

void checkReadable(const Snapshot& table) {
    constexpr int newest = 3;
    if (table.protocol.isEmpty() || table.fields.empty()) {
        throw table.refusal("is damaged: its log gives no protocol or no columns");
    }
    if (const int version = table.protocol["minReaderVersion"].toInt(); version > newest) {
        throw table.refusal(QString("needs the reader version %1, which Millrace lacks").arg(version));
    }
    QStringList lacking = featuresOf(table, "readerFeatures");
    lacking.removeIf([](const QString& feature) { return knownReaderFeatures.contains(feature); });
    if (!lacking.isEmpty()) {
        throw table.refusal("needs the reader features " + lacking.join(", ") + ", which Millrace lacks");
    }
    if (const QString mode = table.columnMapping(); mode != "none" && mode != "name" && mode != "id") {
        throw table.refusal("maps its columns by '" + mode + "', which Millrace lacks");
    }
    if (const QString format = table.metadata["format"]["provider"].toString("parquet"); format != "parquet") {
        throw table.refusal("keeps its rows as '" + format + "', and Millrace reads only Parquet");
    }
}

} // namespace

bool isRemote(const QString& path) {
    return path.contains("://") && !path.startsWith("file:");
}

QString storedTypeOf(const QString& mType) {
    static const QHash<QString, QString> types = {
        {"time", "string"}, {"duration", "long"}, {"datetimezone", "timestamp"}};
    return types.value(mType);
}

QString deletionVectorId(const QJsonObject& action) {
    const QJsonValue vector = action[u"deletionVector"];
    return vector.isObject() ? vector[u"storageType"].toString() + vector[u"pathOrInlineDv"].toString() + '@' +
                                   QString::number(vector[u"offset"].toInteger())
                             : QString();
}

QString logFolder(const QString& table) {
    return table + "/_delta_log";
}

QString pathInLog(const QString& table, qint64 version, const QString& suffix) {
    return logFolder(table) + "/" + QString::number(version).rightJustified(versionDigits, '0') + suffix;
}

QJsonObject commitInfoOf(const QString& table, qint64 version) {
    try {
        const QByteArray line = platform::storageOf(table).open(pathInLog(table, version, ".json"))->readLine();
        return QJsonDocument::fromJson(line).object().value("commitInfo").toObject();
    } catch (const platform::Unreadable&) {
        return {};
    }
}

bool isOwnCommit(const QJsonObject& info, const QString& operation) {
    return info["engineInfo"] == "Millrace" && info["operation"] == operation;
}

QByteArray actionLine(const char* kind, const QJsonObject& action) {
    return QJsonDocument(QJsonObject{{kind, action}}).toJson(QJsonDocument::Compact) + '\n';
}

LogListing LogListing::of(const QString& table) {
    static const QRegularExpression checkpoint(
        R"(^\.checkpoint(?:(?:\.\d{10}\.(\d{10}))?\.parquet|\.[-\w]{36}\.(?:json|parquet))$)");
    LogListing listing;
    QMap<std::pair<qint64, int>, QStringList> parts;
    const QString folder = logFolder(table);
    for (const QString& name : platform::storageOf(folder).fileNames(folder)) {
        const QString path = folder + '/' + name;
        bool numbered = false;
        const qint64 version = name.left(versionDigits).toLongLong(&numbered);
        const QString suffix = name.mid(versionDigits);
        if (numbered && suffix == ".json") {
            listing.entries.insert(version, path);
        } else if (const auto match = checkpoint.match(suffix); numbered && match.hasMatch()) {
            const int count = std::max(match.captured(1).toInt(), 1);
            if (QStringList& found = parts[{version, count}] << path; found.size() == count) {
                found.sort();
                listing.checkpoints.insert(version, found);
            }
        }
    }
    return listing;
}

Snapshot Snapshot::read(const QString& folder, std::shared_ptr<Engine> engine, std::optional<qint64> version) {
    Snapshot table = replayLog(folder, std::move(engine), version);
    for (const QJsonValue field : table.schema()) {
        table.fields.push_back({field["name"].toString(), field["type"].toString(field["type"]["type"].toString()),
                                field["nullable"].toBool(true), mTypeOf(field)});
    }
    if (table.exists()) {
        checkReadable(table);
    }
    if (const platform::RemoteStorage* remote = platform::remoteStorageOf(folder)) {
        for (const auto [path, file] : std::as_const(table.files).asKeyValueRange()) {
            if (const qint64 size = file[u"size"].toInteger(); size > 0) {
                remote->noteFixedSize(table.locate(path), size);
            }
        }
    }
    return table;
}

QString Snapshot::property(const QString& key) const {
    const QJsonObject all = metadata["configuration"].toObject();
    QJsonValue value = all[key];
    for (auto each = all.begin(); value.isUndefined() && each != all.end(); ++each) {
        value = each.key().compare(key, Qt::CaseInsensitive) == 0 ? each.value() : value;
    }
    return value.toVariant().toString().trimmed();
}

QJsonArray Snapshot::schema() const {
    return QJsonDocument::fromJson(metadata["schemaString"].toString().toUtf8())["fields"].toArray();
}

QString Snapshot::columnMapping() const {
    const bool supported =
        protocol["minReaderVersion"].toInt() == 2 || featuresOf(*this, "readerFeatures").contains("columnMapping");
    const QString mode = property("delta.columnMapping.mode").toLower();
    return supported && !mode.isEmpty() ? mode : "none";
}

QString Snapshot::locate(const QString& path) const {
    const QString file = path.startsWith("file:") ? QUrl(path).toLocalFile() : QUrl::fromPercentEncoding(path.toUtf8());
    const platform::RemoteStorage* remote =
        file.startsWith('/') || isRemote(path) || file.contains("..") ? platform::remoteStorageOf(folder) : nullptr;
    if (const QString own = remote != nullptr ? remote->addressOf(folder) + '/' : QString();
        remote != nullptr && file.startsWith(own)) {
        return folder + '/' + file.mid(own.size());
    }
    if (isRemote(path)) {
        throw refusal("keeps a file on a server, at " + path.section('?', 0, 0) + ", which Millrace does not read");
    }
    // Whoever writes to a shared table must not have a say in which files of this machine are read.
    if (remote != nullptr && (file.startsWith('/') || file.split('/').contains(".."))) {
        throw refusal("names a file outside its own folder, " + file + ", which Millrace does not read");
    }
    return file.startsWith('/') ? file : folder + "/" + file;
}

Failure Snapshot::refusal(const QString& why) const {
    return Failure("The Delta table '" + platform::shownPath(folder) + "' " + why + ".");
}

QStringList Snapshot::dataFiles() const {
    QStringList paths;
    std::ranges::transform(order, std::back_inserter(paths), [this](const QString& path) { return locate(path); });
    return paths;
}

QJsonObject Snapshot::statisticsOf(const QString& path) const {
    const QJsonObject file = files[path];
    return file[u"stats_parsed"].toObject(QJsonDocument::fromJson(file[u"stats"].toString().toUtf8()).object());
}

std::optional<qint64> Snapshot::rowsOf(const QString& path) const {
    const qint64 rows = statisticsOf(path).value(u"numRecords").toInteger(-1);
    const qint64 deleted = files[path].value(u"deletionVector")[u"cardinality"].toInteger();
    return rows < 0 ? std::nullopt : std::optional(rows - deleted);
}

bool Snapshot::filesAreAlike() const {
    return std::ranges::all_of(order, [this](const QString& path) {
        const QJsonObject counted = statisticsOf(path).value(u"nullCount").toObject();
        return std::ranges::all_of(fields, [&](const Field& field) { return counted.contains(field.name); });
    });
}

void Snapshot::checkWritable(bool removesRows) const {
    const int needed = protocol["minWriterVersion"].toInt();
    if (needed > writerVersion || protocol["minReaderVersion"].toInt() > readerVersion) {
        const QStringList features = featuresOf(*this, "writerFeatures");
        const QString needs =
            features.isEmpty() ? "version " + QString::number(needed) : "features " + features.join(", ");
        throw refusal("needs the writer " + needs + ", which Millrace lacks");
    }
    if (!partitionColumns().isEmpty()) {
        throw refusal("has partition columns, which Millrace reads but does not write");
    }
    if (const std::optional<bool> appendOnly = flagOf(*this, "delta.appendOnly", false);
        removesRows && appendOnly != false) {
        throw refusal(appendOnly ? "is append-only, so its rows cannot be replaced"
                                 : "has '" + property("delta.appendOnly") +
                                       "' for delta.appendOnly, so it is not clear that its rows may be replaced");
    }
    for (const QString& key : metadata["configuration"].toObject().keys()) {
        if (key.startsWith("delta.constraints.", Qt::CaseInsensitive)) {
            throw refusal("has the constraint '" + key.section('.', 2) + "', which Millrace cannot check");
        }
    }
    if (hasInvariants(QJsonObject{{"fields", schema()}})) {
        throw refusal("has column invariants, which Millrace cannot check");
    }
}

} // namespace millrace::delta
