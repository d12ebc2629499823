#include "runtime/load/destinations/table_restore.h"

#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/versions.h"
#include "runtime/load/destinations/table_files.h"
#include "runtime/platform/remote_storage.h"
#include "runtime/values/context/context.h"

namespace millrace {
namespace {

/// The fields of an `add` action that a log entry may have. A checkpoint has more, and nulls for those that are absent.
QJsonObject addActionOf(const delta::Snapshot& table, const QString& path) {
    const QJsonObject stored = table.files[path];
    QJsonObject action{{"partitionValues", QJsonObject()}};
    for (const QString key : {"path", "size", "modificationTime", "stats", "tags"}) {
        if (!stored[key].isNull() && !stored[key].isUndefined()) {
            action[key] = stored[key];
        }
    }
    return action;
}

/// Whether the commits since `before` have only added files, in columns that the restored table has too.
bool isOnlyAppendedTo(const delta::Snapshot& before, const delta::Snapshot& now, const delta::Change& change) {
    return now.version > before.version && now.fields == change.fields &&
           std::ranges::all_of(before.order, [&](const QString& path) { return now.files.contains(path); }) &&
           std::ranges::none_of(change.restoredFiles,
                                [&](const QJsonObject& file) { return now.files.contains(file["path"].toString()); });
}

} // namespace

qint64 restoreTable(const QString& folder, qint64 version, const std::shared_ptr<Engine>& engine) {
    delta::Snapshot base = delta::Snapshot::read(folder, engine);
    if (!base.exists()) {
        throw Failure("There is no Delta table in '" + folder + "'.");
    }
    if (version == base.version) {
        throw base.refusal(QString("is at version %1 already").arg(version));
    }
    const delta::Snapshot old = delta::Snapshot::read(folder, engine, version);
    base.checkWritable(true);
    old.checkWritable(false);
    delta::checkFilesAreKept(old);

    sweepDrafts(folder, engine);
    Draft draft(folder);

    delta::Change change{.mode = delta::Change::Mode::Restore,
                         .fields = old.fields,
                         .restoredVersion = version,
                         .restoredSchema = old.metadata["schemaString"].toString()};
    std::ranges::copy_if(base.order, std::back_inserter(change.rewritten),
                         [&](const QString& path) { return !old.files.contains(path); });
    for (const QString& path : old.order) {
        if (base.files.contains(path)) {
            continue;
        }
        QJsonObject& action = change.restoredFiles.emplace_back(addActionOf(old, path));
        // A load that has read the log already would remove the file itself, although it is back in the table.
        if (delta::mayBeRemovedSoon(base, path)) {
            const QString name = draft.newPrefix() + "0.parquet";
            platform::copyHere(old.locate(path), draft.workFolder() + '/' + name, m::checkCancelled);
            draft.publish({draft.workFolder() + '/' + name});
            platform::storageOf(folder).flush(folder + '/' + name);
            action["path"] = name;
        }
    }
    m::checkCancelled();
    while (!tryCommit(draft, base, change)) {
        const delta::Snapshot before = std::exchange(base, delta::Snapshot::read(folder, engine));
        base.checkWritable(true);
        if (!isOnlyAppendedTo(before, base, change)) {
            throw base.refusal("was changed meanwhile, so nothing is restored. Look at its history, and restore again");
        }
    }

    platform::storageOf(folder).flush(delta::logFolder(folder));
    return base.version + 1;
}

} // namespace millrace
