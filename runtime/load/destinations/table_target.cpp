#include "runtime/load/destinations/table_target.h"

#include "runtime/connectors/delta/checkpoint.h"
#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/transactions.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/upsert.h"
#include "runtime/platform/storage.h"

namespace millrace {
namespace {

using Mode = delta::Change::Mode;

/// On the files that a load adds to a table of errors, with the load's key.
const QString loadTag = "millrace.load";

/// A bound as Delta's statistics spell it. Undefined where a reader could take it for a tighter one than it is.
QJsonValue bound(const QString& text, const QString& type) {
    constexpr int longestText = 32;
    bool exact = !text.isNull();
    QJsonValue value = text;
    if (type == "long" || type == "integer" || type == "short" || type == "byte") {
        value = text.toLongLong(&exact);
    } else if (type == "double") {
        value = text.toDouble(&exact);
        exact = exact && std::isfinite(value.toDouble());
    } else {
        exact = exact && (type == "date" || (type == "string" && text.size() <= longestText));
    }
    return exact ? value : QJsonValue::Undefined;
}

QJsonObject statisticsOf(const plan::ExportedFile& file, const std::vector<delta::Field>& fields) {
    QJsonObject least;
    QJsonObject greatest;
    QJsonObject nulls;
    for (const auto& [name, type, nullable, mType] : fields) {
        const QHash<QString, QString> known = file.statistics[name];
        const QJsonValue low = bound(known["min"], type);
        const QJsonValue high = bound(known["max"], type);
        if (known["has_nan"] != "true" && !low.isUndefined() && !high.isUndefined()) {
            least[name] = low;
            greatest[name] = high;
        }
        nulls.insert(name, bound(known["null_count"], "long"));
    }
    return {{"numRecords", file.rows}, {"minValues", least}, {"maxValues", greatest}, {"nullCount", nulls}};
}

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
    if (draft_) {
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
    Files files = writeFiles(fitted, fastCopy);
    std::erase_if(files, [](const plan::ExportedFile& file) { return file.rows == 0; });
    take(fitted.fields, {{files}});
}

Draft& TableTarget::draft() {
    const std::scoped_lock lock(drafting_);
    if (draft_) {
        return *draft_;
    }
    // First, because it may free the room that this load needs.
    Draft::sweep(path, [this] { return delta::knownFileNames(snapshot()); });
    delta::removeOldFiles(base_);
    return draft_.emplace(path);
}

TableTarget::Files TableTarget::writeFiles(const Fitted& fitted, const std::optional<FastCopy>& fastCopy) {
    const QString prefix = draft().newPrefix();
    fastcopy::Written files;
    if (fastCopy && fastCopy->originals && fastCopy->originals->fields == fitted.fields) {
        files = fastcopy::copyOriginals(*fastCopy->originals, path + "/" + prefix, engine_);
    } else if (fastCopy) {
        files = fastcopy::exportCsv(*fitted.rows, fitted.fields, path + "/" + prefix, engine_);
    }
    if (!files) {
        return plan::exportTable(*fitted.rows, fitted.stored, path, prefix);
    }
    qint64 copied = 0;
    std::ranges::for_each(*files, [&](const plan::ExportedFile& file) { copied += file.rows; });
    fastcopy::noteCopiedRows(*fitted.rows, copied);
    return *files;
}

TableTarget::Files TableTarget::moveIn(Files files) {
    for (plan::ExportedFile& file : files) {
        // The engine has written it to a local folder, which may be on another disk.
        QFile source(std::exchange(file.path, path + "/" + draft().newPrefix() + "0.parquet"));
        if (!source.rename(file.path)) {
            throw Failure("Could not write '" + file.path + "': " + source.errorString() + ".");
        }
    }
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
        return;
    }
    while (!delta::tryCommit(base_, change_, draft().scratch())) {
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
    for (const delta::DataFile& file : change_.files) {
        draft().keep(file.name);
    }
    platform::storageOf(path).flush(delta::logFolder(path));
    if (!base_.exists()) {
        platform::storageOf(path).flush(QFileInfo(path).path());
    }
    try {
        checkpointIfDue();
    } catch (const Failure& failure) {
        warning = failure.toString();
    }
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
            change_.files.push_back(
                {QFileInfo(file.path).fileName(), file.bytes, statisticsOf(file, change_.fields), tags});
        }
    }
}

void TableTarget::checkpointIfDue() {
    if (delta::needsCheckpoint(base_)) {
        const delta::Snapshot newest = snapshot();
        newest.checkWritable(false);
        delta::writeCheckpoint(newest, engine_, draft().scratch());
        delta::removeOldLog(newest);
    }
}

} // namespace millrace
