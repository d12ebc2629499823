#include "runtime/delta/log.h"

#include "runtime/delta/checkpoint.h"
#include "runtime/engine/engine.h"

#include <QDirIterator>
#include <QJsonDocument>
#include <QRegularExpression>
#include <QUrl>

namespace millrace::delta {
namespace {

constexpr int versionDigits = 20;

bool isRemote(const QString& path) {
    return path.contains("://") && !path.startsWith("file:");
}

const QStringList knownReaderFeatures = {"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint",
                                         "vacuumProtocolCheck"};

QStringList featuresOf(const Snapshot& table, const char* key) {
    return table.protocol[QLatin1String(key)].toVariant().toStringList();
}

/// Builds a snapshot from actions, oldest first.
class Replay {
public:
    explicit Replay(Snapshot& table) : table_(table) {}

    void takeCheckpoint(const QStringList& parts, const std::shared_ptr<Engine>& engine) {
        if (parts[0].endsWith(".json")) {
            takeEntry(parts[0]);
        } else {
            takeParquet(parts, engine);
        }
        if (!sidecars_.isEmpty()) {
            takeParquet(QStringList(sidecars_), engine);
        }
    }

    void takeEntry(const QString& path) {
        QFile file(path);
        if (!file.open(QIODevice::ReadOnly)) {
            if (!file.exists()) {
                throw table_.refusal(QString("is damaged: it has no log entry for version %1").arg(table_.version));
            }
            throw Failure("Could not read '" + path + "': " + file.errorString() + ".");
        }
        for (int line = 1; !file.atEnd(); ++line) {
            take(file.readLine().trimmed(), {.file = path, .line = line, .column = 1});
        }
    }

private:
    void takeParquet(const QStringList& files, const std::shared_ptr<Engine>& engine) {
        for (const QStringList& row : readCheckpoint(files, engine)) {
            take(row[0].toUtf8(), {.file = files[0]});
        }
    }

    /// Writers spell the path of one file in several ways. The first spelling stands for all.
    QString pathOf(const QJsonObject& action) {
        const QString path = action[u"path"].toString();
        QString& first = spellings_[isRemote(path) ? path : table_.locate(path)];
        return first = first.isNull() ? path : first;
    }

    void take(const QByteArray& line, const Location& location) {
        const QJsonObject action = QJsonDocument::fromJson(line).object();
        if (action.isEmpty() && !line.isEmpty()) {
            throw Failure("This entry of a Delta log is damaged.", location);
        }
        table_.protocol = action[u"protocol"].toObject(table_.protocol);
        table_.metadata = action[u"metaData"].toObject(table_.metadata);
        if (const QJsonObject added = action[u"add"].toObject(); !added.isEmpty()) {
            const QString path = pathOf(added);
            table_.files.insert(path, added);
            table_.tombstones.remove(path);
            table_.order << path;
        }
        if (const QJsonObject removed = action[u"remove"].toObject(); !removed.isEmpty()) {
            remove(removed);
        }
        if (const QJsonObject transaction = action[u"txn"].toObject(); !transaction.isEmpty()) {
            table_.transactions.insert(transaction[u"appId"].toString(), transaction);
        }
        if (const QJsonValue sidecar = action[u"sidecar"][u"path"]; sidecar.isString()) {
            sidecars_ << table_.locate("_delta_log/_sidecars/" + sidecar.toString().section('/', -1));
        }
    }

    /// A file that gets a new deletion vector is added with it and removed with the old one, in either order.
    void remove(const QJsonObject& action) {
        const QString path = pathOf(action);
        if (!table_.files.contains(path) || deletionVectorId(table_.files[path]) == deletionVectorId(action)) {
            table_.files.remove(path);
            table_.tombstones.insert(path, action);
        }
    }

    Snapshot& table_;
    QHash<QString, QString> spellings_;
    QStringList sidecars_;
};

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

QByteArray actionLine(const char* kind, const QJsonObject& action) {
    return QJsonDocument(QJsonObject{{kind, action}}).toJson(QJsonDocument::Compact) + '\n';
}

LogListing LogListing::of(const QString& table) {
    static const QRegularExpression checkpoint(
        R"(^\.checkpoint(?:(?:\.\d{10}\.(\d{10}))?\.parquet|\.[-\w]{36}\.(?:json|parquet))$)");
    LogListing listing;
    QMap<std::pair<qint64, int>, QStringList> parts;
    for (QDirIterator files(logFolder(table), QDir::Files); files.hasNext();) {
        const QString path = files.next();
        const QString name = files.fileName();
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

Snapshot Snapshot::read(const QString& folder, std::shared_ptr<Engine> engine) {
    Snapshot table{folder};
    Replay replay(table);
    const LogListing log = LogListing::of(folder);
    if (!log.checkpoints.isEmpty()) {
        table.version = table.checkpoint = log.checkpoints.lastKey();
        engine = engine ? engine : std::make_shared<Engine>();
        replay.takeCheckpoint(log.checkpoints.last(), engine);
    }
    // By number, because a listing can miss an entry that appears while it is made, and still show the next.
    while (!log.entries.isEmpty() && table.version < log.entries.lastKey()) {
        replay.takeEntry(pathInLog(folder, ++table.version, ".json"));
    }
    table.order.removeIf([&](const QString& path) { return !table.files.contains(path); });
    table.order.removeDuplicates();
    for (const QJsonValue field : table.schema()) {
        table.fields.push_back({field["name"].toString(), field["type"].toString(field["type"]["type"].toString()),
                                field["nullable"].toBool()});
    }
    if (table.exists()) {
        checkReadable(table);
    }
    return table;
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
    if (isRemote(path)) {
        throw refusal("keeps a file on a server, at " + path.section('?', 0, 0) + ", which Millrace does not read");
    }
    const QString file = path.startsWith("file:") ? QUrl(path).toLocalFile() : QUrl::fromPercentEncoding(path.toUtf8());
    return file.startsWith('/') ? file : folder + "/" + file;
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
    if (removesRows && property("delta.appendOnly") == "true") {
        throw refusal("is append-only, so its rows cannot be replaced");
    }
    for (const QJsonValue field : schema()) {
        if (field["metadata"].toObject().contains("delta.invariants")) {
            throw refusal("has column invariants, which Millrace cannot check");
        }
    }
}

} // namespace millrace::delta
