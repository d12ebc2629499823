#include "runtime/load/destinations/table_target.h"

#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/reader.h"
#include "runtime/connectors/delta/stamps.h"
#include "runtime/connectors/delta/transactions.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/table_compaction.h"
#include "runtime/load/destinations/table_files.h"
#include "runtime/load/destinations/upsert.h"
#include "runtime/platform/storage.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/stamps.h"

namespace millrace {
namespace {

using Mode = delta::Change::Mode;

} // namespace

TableTarget::TableTarget(const QString& folder, Destination destination, std::shared_ptr<Engine> engine)
    : destination_(std::move(destination)), engine_(std::move(engine)) {
    path = folder;
    change_.mode = !destination_.upsertKeys.isEmpty()             ? Mode::Upsert
                   : destination_.method == UpdateMethod::Replace ? Mode::Replace
                                                                  : Mode::Append;
    readBase();
    if (!base_.exists() && !destination_.allowCreation) {
        throw Failure("The table '" + folder + "' does not exist, and this destination may not create it.");
    }
}

TableTarget::~TableTarget() {
    if (draft_ && draft_->workFolder() == path) {
        draft_.reset();
        // Each goes only if it is empty.
        const platform::Storage& storage = platform::storageOf(path);
        if (!base_.exists()) {
            storage.remove(delta::logFolder(path));
        }
        storage.remove(path);
    }
}

Fitted TableTarget::fit(const m::Table& table, const KnownTypes& known) const {
    checkKeys(table, destination_.upsertKeys);
    if (!hasFixedSchema()) {
        return fitColumns(table, keepingConstraints(fieldsFor(table, known), base_.fields), known);
    }
    checkSchema(table, base_, !destination_.mappings.empty());
    return fitColumns(table, base_.fields, known);
}

void TableTarget::write(const Fitted& fitted, const std::optional<FastCopy>& fastCopy) {
    Files files = otherWriter ? otherWriter(fitted, draft()) : writeFiles(fitted, fastCopy);
    std::erase_if(files, [](const plan::ExportedFile& file) { return file.rows == 0; });
    take(fitted.fields, {{files}});
}

Draft& TableTarget::draft() {
    const std::scoped_lock lock(drafting_);
    if (draft_) {
        return *draft_;
    }
    // First, because it may free the room that this load needs.
    sweepDrafts(path, engine_);
    delta::removeOldFiles(base_);
    return draft_.emplace(path);
}

TableTarget::Files TableTarget::writeFiles(const Fitted& fitted, const std::optional<FastCopy>& fastCopy) {
    const QString prefix = draft().newPrefix();
    const QString& work = draft().workFolder();
    fastcopy::Written files;
    if (fastCopy && fastCopy->originals && fastCopy->originals->fields == fitted.fields) {
        files = fastcopy::copyOriginals(*fastCopy->originals, work + "/" + prefix, engine_);
    } else if (fastCopy) {
        files = fastcopy::exportCsv(*fitted.rows, fitted.fields, work + "/" + prefix, engine_);
    }
    if (!files) {
        return published(plan::exportTable(*fitted.rows, fitted.stored, work, prefix));
    }
    qint64 copied = 0;
    std::ranges::for_each(*files, [&](const plan::ExportedFile& file) { copied += file.rows; });
    fastcopy::noteCopiedRows(*fitted.rows, copied);
    return published(*files);
}

TableTarget::Files TableTarget::moveIn(Files files) {
    for (plan::ExportedFile& file : files) {
        // The engine has written it to a local folder, which may be on another disk.
        QFile source(std::exchange(file.path, draft().workFolder() + "/" + draft().newPrefix() + "0.parquet"));
        if (!source.rename(file.path)) {
            throw Failure("Could not write '" + file.path + "': " + source.errorString() + ".");
        }
    }
    return published(std::move(files));
}

TableTarget::Files TableTarget::published(Files files) {
    QStringList made;
    for (plan::ExportedFile& file : files) {
        made << std::exchange(file.path, path + '/' + QFileInfo(file.path).fileName());
    }
    draft().publish(made);
    return files;
}

void TableTarget::take(const std::vector<delta::Field>& fields, std::vector<Tagged> loaded,
                       std::optional<QSet<QString>> kept) {
    change_.fields = fields;
    buildsOnBase_ = kept.has_value();
    change_.kept = std::move(kept).value_or(QSet<QString>());
    loaded_ = std::move(loaded);
    for (const Tagged& piece : loaded_) {
        for (const plan::ExportedFile& file : piece.files) {
            rows += file.rows;
            bytes += file.bytes;
        }
    }
    if (change_.mode == Mode::Upsert) {
        refuseRepeatedKeys(loadedPaths(), destination_.upsertKeys, engine_);
    }
    planChange();
}

void TableTarget::commit() {
    if (buildsOnBase_ && base_.exists() && change_.files.empty() && change_.kept.size() == base_.files.size() &&
        change_.fields == base_.fields) {
        committed_ = base_.version;
        return;
    }
    change_.origin = origin;
    while (!tryCommit(draft(), base_, change_)) {
        const qint64 taken = base_.version + 1;
        readBase();
        if (base_.version < taken) {
            throw base_.refusal(QString("is damaged: its log entry for version %1 is not a file").arg(taken));
        }
        if (buildsOnBase_) {
            throw base_.refusal("was changed while its partitions were being written. Refresh again");
        }
        if (hasFixedSchema() && base_.fields != change_.fields) {
            throw base_.refusal("had its columns changed while these rows were being written. Refresh again");
        }
        planChange();
    }
    committed_ = base_.version + 1;

    platform::storageOf(path).flush(delta::logFolder(path));
    if (!base_.exists()) {
        platform::storageOf(path).flush(QFileInfo(path).path());
    }
}

void TableTarget::keepUp() {
    try {
        if (committed_ > base_.version) {
            if (draft().workFolder() != path) {
                sweepDrafts(path, engine_); // A killed load may have been committing just this version.
            }
            checkpointIfDue(base_, engine_, draft());
        }
        const qsizetype files = base_.files.size() - change_.removedFrom(base_).size() + std::ssize(change_.files);
        if (files >= filesThatStartMerging) {
            compactTable(path, engine_, Merging::IfMany, origin);
        }
    } catch (const Failure& failure) {
        warning = failure.toString();
    } catch (const m::Error& error) {
        warning = error.toString();
    } catch (const Cancelled&) {
        return; // The rows are committed, so the load has succeeded.
    }
}

m::Stamps TableTarget::stamp() const {
    return {{keyOf(StampKind::Table, path), delta::stampAt(path, committed_)}};
}

m::TableRef TableTarget::rowsIn(const QStringList& files, bool alike) const {
    return delta::readFiles({.fields = change_.fields}, files, alike, engine_);
}

m::TableRef TableTarget::loadedRows() const {
    return rowsIn(loadedPaths(), true);
}

m::TableRef TableTarget::rowsAfter() const {
    const QStringList leaving = change_.removedFrom(base_);
    const QSet<QString> removed(leaving.begin(), leaving.end());
    QStringList files;
    for (const QString& each : base_.order) {
        if (!removed.contains(each)) {
            files << base_.locate(each);
        }
    }
    const bool areAllNew = files.isEmpty();
    for (const delta::DataFile& file : change_.files) {
        files << path + '/' + file.name;
    }
    return rowsIn(files, areAllNew);
}

qint64 TableTarget::countRows(const QStringList& paths) const {
    qint64 count = 0;
    for (const QString& each : paths) {
        const std::optional<qint64> known = base_.rowsOf(each);
        count += known ? *known : plan::countRows(*delta::readFiles(base_, {base_.locate(each)}, true, engine_));
    }
    return count;
}

bool TableTarget::hasLoad() const {
    const std::optional<bool> has = loadId.key.isEmpty() ? false : delta::hasLoad(base_, loadId.key, loadId.since);
    // Only an append does harm when it is repeated.
    if (!has && change_.mode == Mode::Append) {
        throw base_.refusal("does not remember loads as old as that run, so a retry might append its rows twice. See "
                            "whether the table has them, and if not, refresh the query without a retry");
    }
    return has.value_or(false);
}

std::unique_ptr<TableTarget> TableTarget::tableForErrors(bool add) const {
    const QString folder = errorsTableOf(path);
    if (!add && !platform::storageOf(folder).describe(delta::logFolder(folder))) {
        return nullptr;
    }
    auto errors = std::make_unique<TableTarget>(
        folder, Destination{.method = replaces() ? UpdateMethod::Replace : UpdateMethod::Append}, engine_);
    errors->loadId = loadId;
    errors->origin = origin;
    errors->holdsErrors_ = true;
    return add || replaces() || !errors->filesOfEarlierTry().isEmpty() ? std::move(errors) : nullptr;
}

delta::Snapshot TableTarget::snapshot() const {
    return delta::Snapshot::read(path, engine_);
}

void TableTarget::readBase() {
    base_ = snapshot();
    base_.checkWritable(change_.mode != Mode::Append);
}

bool TableTarget::hasFixedSchema() const {
    return base_.exists() && (!replaces() || !destination_.dynamicSchema);
}

QStringList TableTarget::loadedPaths() const {
    QStringList paths;
    for (const Tagged& piece : loaded_) {
        std::ranges::transform(piece.files, std::back_inserter(paths), &plan::ExportedFile::path);
    }
    return paths;
}

/// Errors are committed before the rows, so a try that failed may have left its own. The next try's replace them.
QStringList TableTarget::filesOfEarlierTry() const {
    QStringList paths = holdsErrors_ && !loadId.key.isEmpty() ? base_.order : QStringList();
    paths.removeIf([this](const QString& each) { return base_.files[each][u"tags"][loadTag] != loadId.key; });
    return paths;
}

/// An upsert rewrites each file of the base that has one of the new keys, without those rows.
void TableTarget::planChange() {
    std::vector<Tagged> pieces = loaded_;
    if (!loadId.key.isEmpty()) {
        change_.transaction = delta::transactionFor(base_, loadId.key, loadId.since);
    }
    if (change_.mode == Mode::Upsert) {
        change_.rewritten = filesWithKeys(base_, loadedPaths(), destination_.upsertKeys, engine_);
    } else if (change_.mode == Mode::Append && holdsErrors_ && !loadId.key.isEmpty()) {
        change_.rewritten = filesOfEarlierTry();
        base_.checkWritable(!change_.rewritten.isEmpty());
        for (Tagged& piece : pieces) {
            piece.tags.insert(loadTag, loadId.key);
        }
    } else if (change_.mode == Mode::Append && !loadId.key.isEmpty() &&
               delta::hasLoad(base_, loadId.key, loadId.since) == true) {
        throw base_.refusal("has these rows already, from another try of the same run");
    }
    if (change_.mode == Mode::Upsert && !change_.rewritten.isEmpty()) {
        const Fitted rest = rowsWithoutKeys(base_, change_.rewritten, loadedPaths(), destination_.upsertKeys, engine_);
        std::ranges::copy_if(writeFiles(rest, std::nullopt), std::back_inserter(pieces.emplace_back().files),
                             [](const auto& file) { return file.rows > 0; });
    }
    change_.files.clear();
    for (const auto& [files, tags] : pieces) {
        for (const plan::ExportedFile& file : files) {
            change_.files.push_back(dataFileOf(file, change_.fields, tags));
        }
    }
}

} // namespace millrace
