#include "runtime/connectors/delta/checkpoint.h"

#include "runtime/connectors/delta/cleanup.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/query/engine/statement.h"

#include <QCryptographicHash>
#include <QJsonDocument>

namespace millrace::delta {
namespace {

constexpr auto columns = R"json({
    'protocol': 'STRUCT(minReaderVersion INTEGER, minWriterVersion INTEGER)',
    'metaData': 'STRUCT(id VARCHAR, name VARCHAR, description VARCHAR,
        format STRUCT(provider VARCHAR, options MAP(VARCHAR, VARCHAR)), schemaString VARCHAR,
        partitionColumns VARCHAR[], createdTime BIGINT, configuration MAP(VARCHAR, VARCHAR))',
    'txn': 'STRUCT(appId VARCHAR, version BIGINT, lastUpdated BIGINT)',
    'add': 'STRUCT(path VARCHAR, partitionValues MAP(VARCHAR, VARCHAR), size BIGINT, modificationTime BIGINT,
        dataChange BOOLEAN, stats VARCHAR, tags MAP(VARCHAR, VARCHAR))',
    'remove': 'STRUCT(path VARCHAR, deletionTimestamp BIGINT, dataChange BOOLEAN)'})json";

QByteArray actionsOf(const Snapshot& table) {
    QByteArray lines = actionLine("protocol", table.protocol) + actionLine("metaData", table.metadata);
    for (const QJsonObject& transaction : table.transactions) {
        lines += actionLine("txn", transaction);
    }
    for (const QString& path : table.order) {
        lines += actionLine("add", table.files[path]);
    }
    for (const QJsonObject& tombstone : tombstonesToKeep(table)) {
        lines += actionLine("remove", tombstone);
    }
    return lines;
}

const QString digestTag = "millrace.sha1";

QString lastCheckpointPath(const QString& table) {
    return logFolder(table) + "/_last_checkpoint";
}

QString digestOf(const QString& path) {
    const std::unique_ptr<QIODevice> file = platform::storageOf(path).open(path);
    QCryptographicHash hash(QCryptographicHash::Sha1);
    if (!hash.addData(file.get())) {
        throw platform::Unreadable(path, file->errorString());
    }
    return QString::fromLatin1(hash.result().toHex());
}

/// Empty if it cannot be read, since it is only a hint.
QByteArray lastCheckpoint(const QString& table) {
    try {
        return platform::storageOf(table).read(lastCheckpointPath(table));
    } catch (const platform::Unreadable&) {
        return {};
    }
}

void publish(const QString& draft, const QString& path) {
    const platform::Storage& storage = platform::storageOf(path);
    platform::storageOf(draft).flush(draft);
    storage.move(draft, path);
    storage.flush(path.section('/', 0, -2));
}

} // namespace

std::vector<QStringList> readCheckpoint(const QStringList& parts, std::shared_ptr<Engine> engine) {
    try {
        return engine::Statement(std::move(engine), {})
            .readTexts(
                "SELECT to_json(action)::VARCHAR FROM (SELECT COLUMNS('^(protocol|metaData|txn|add|remove|sidecar)$') "
                "FROM read_parquet(" +
                engine::quoteFiles(parts) + ", hive_partitioning = false, union_by_name = true)) action");
    } catch (const engine::Error& error) {
        throw Failure("This checkpoint of a Delta log is damaged. " + error.message(),
                      {.file = platform::shownPath(parts[0])});
    }
}

void checkDigest(const QString& table, qint64 version, const QStringList& parts) {
    const QJsonDocument last = QJsonDocument::fromJson(lastCheckpoint(table));
    const QString digest = last["tags"][digestTag].toString();
    const bool isOfIt =
        last["version"].toInteger(-1) == version && parts[0] == pathInLog(table, version, ".checkpoint.parquet");
    if (isOfIt && !digest.isEmpty() && digest != digestOf(parts[0])) {
        throw Failure("This checkpoint of a Delta log is damaged. It does not match its digest in _last_checkpoint.",
                      {.file = platform::shownPath(parts[0])});
    }
}

bool needsCheckpoint(const Snapshot& base) {
    // A checkpoint lists every file, so a table of many has fewer checkpoints.
    constexpr qint64 leastInterval = 10;
    constexpr qint64 filesPerCommit = 100;
    const qint64 asked = base.property("delta.checkpointInterval").toLongLong();
    const qint64 interval = asked > 0 ? asked : std::max<qint64>(leastInterval, base.files.size() / filesPerCommit);
    return base.version + 1 - std::max<qint64>(base.checkpoint, 0) >= interval;
}

void writeCheckpoint(const Snapshot& table, const std::shared_ptr<Engine>& engine, const QString& draft) {
    const platform::Storage& storage = platform::storageOf(draft);
    const QByteArray actions = actionsOf(table);
    storage.write(draft + "-actions", actions);
    engine::Statement(engine, {})
        .start("COPY (FROM read_ndjson(" + engine::quoteFiles({draft + "-actions"}) +
               ", hive_partitioning = false, columns = " + columns + ")) TO " +
               engine::quoteText(draft + "-checkpoint") + " (FORMAT parquet)");
    const QJsonObject last = {{"version", table.version},
                              {"size", qint64(actions.count('\n'))},
                              {"tags", QJsonObject{{digestTag, digestOf(draft + "-checkpoint")}}}};
    publish(draft + "-checkpoint", pathInLog(table.folder, table.version, ".checkpoint.parquet"));
    storage.write(draft + "-last", QJsonDocument(last).toJson(QJsonDocument::Compact));
    publish(draft + "-last", lastCheckpointPath(table.folder));
}

} // namespace millrace::delta
