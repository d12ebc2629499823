#include "runtime/load/destinations/table_compaction.h"

#include "runtime/load/destinations/table_files.h"
#include "runtime/platform/storage.h"
#include "runtime/values/context/context.h"

#include <QJsonDocument>

namespace millrace {
namespace {

constexpr qint64 smallBytes = 8'000'000;
constexpr qint64 mostMergedBytes = 128'000'000;

/// Files that become one.
struct Bin {
    QStringList paths;
    qint64 bytes = 0;
    QJsonObject tags;
};

QJsonObject tagsOf(const delta::Snapshot& table, const QString& path) {
    return table.files[path].value(u"tags").toObject();
}

qint64 bytesOf(const delta::Snapshot& table, const QString& path) {
    return table.files[path].value(u"size").toInteger();
}

/// A partition's files all say how many they are, so they merge into one or not at all.
std::optional<Bin> binOfPartition(const delta::Snapshot& table, const QStringList& paths) {
    Bin bin{paths, 0, tagsOf(table, paths.front())};
    QJsonObject state = QJsonDocument::fromJson(bin.tags[partitionStateTag].toString().toUtf8()).object();
    for (const QString& path : paths) {
        bin.bytes += bytesOf(table, path);
        if (bytesOf(table, path) >= smallBytes || tagsOf(table, path) != bin.tags) {
            return std::nullopt;
        }
    }
    if (state["files"].toInteger() != paths.size()) {
        return std::nullopt;
    }
    state["files"] = 1;
    bin.tags[partitionStateTag] = QString::fromUtf8(QJsonDocument(state).toJson(QJsonDocument::Compact));
    return bin;
}

std::vector<Bin> binsOf(const delta::Snapshot& table) {
    // A retry replaces the rows that its earlier try set aside, and knows them by this.
    const QJsonValue lastLoad = table.order.isEmpty() ? QJsonValue() : tagsOf(table, table.order.back()).value(loadTag);
    std::vector<Bin> bins(1);
    QMap<QString, QStringList> partitions;
    for (const QString& path : table.order) {
        const QJsonObject tags = tagsOf(table, path);
        if (tags.contains(partitionTag)) {
            partitions[tags[partitionTag].toString()] << path;
        } else if (bytesOf(table, path) < smallBytes && !(lastLoad.isString() && tags[loadTag] == lastLoad)) {
            Bin& bin = bins.back().bytes < mostMergedBytes ? bins.back() : bins.emplace_back();
            bin.paths << path;
            bin.bytes += bytesOf(table, path);
        }
    }
    for (const QStringList& paths : std::as_const(partitions)) {
        if (std::optional<Bin> bin = binOfPartition(table, paths)) {
            bins.push_back(std::move(*bin));
        }
    }
    std::erase_if(bins, [](const Bin& bin) { return bin.paths.size() < 2; });
    return bins;
}

delta::DataFile merged(const delta::Snapshot& table, const Bin& bin, const std::shared_ptr<Engine>& engine,
                       Draft& draft) {
    const Fitted rows = fitAsStored(*rowsAsStored(table, bin.paths, engine), table);
    const plan::ExportedFile file =
        plan::exportInOrder(*rows.rows, rows.stored, draft.workFolder() + '/' + draft.newPrefix() + "0.parquet");
    std::optional<qint64> expected = 0;
    for (const QString& path : bin.paths) {
        const std::optional<qint64> own = table.rowsOf(path);
        expected = expected && own ? std::optional(*expected + *own) : std::nullopt;
    }
    if (expected.value_or(file.rows) != file.rows) {
        throw table.refusal(QString("has files with %1 rows, where its log counts %2, so they are not merged")
                                .arg(file.rows)
                                .arg(expected.value_or(0)));
    }
    draft.publish({file.path});
    return dataFileOf(file, table.fields, bin.tags);
}

/// False if another writer has removed one of the files, or changed the columns.
bool commit(delta::Snapshot& base, const delta::Change& change, const std::shared_ptr<Engine>& engine, Draft& draft) {
    while (!tryCommit(draft, base, change)) {
        const qint64 taken = base.version + 1;
        base = delta::Snapshot::read(base.folder, engine);
        base.checkWritable(false);
        if (base.version < taken || base.fields != change.fields ||
            !std::ranges::all_of(change.rewritten, [&](const QString& path) { return base.files.contains(path); })) {
            return false;
        }
    }

    platform::storageOf(base.folder).flush(delta::logFolder(base.folder));
    return true;
}

} // namespace

Compaction compactTable(const QString& folder, const std::shared_ptr<Engine>& engine, Merging when,
                        const QJsonObject& origin) {
    constexpr int mostTries = 5;
    for (int tries = 0; tries < mostTries; ++tries) {
        delta::Snapshot base = delta::Snapshot::read(folder, engine);
        if (!base.exists()) {
            throw Failure("There is no Delta table in '" + folder + "'.");
        }
        base.checkWritable(false);
        const std::vector<Bin> bins = binsOf(base);
        delta::Change change{.mode = delta::Change::Mode::Compact, .fields = base.fields, .origin = origin};
        for (const Bin& bin : bins) {
            change.rewritten += bin.paths;
        }
        if (change.rewritten.size() < (when == Merging::IfMany ? filesThatStartMerging : 1)) {
            return {.version = base.version};
        }
        sweepDrafts(folder, engine);
        Draft draft(folder);
        for (const Bin& bin : bins) {
            change.files.push_back(merged(base, bin, engine, draft));
        }
        m::checkCancelled();
        if (commit(base, change, engine, draft)) {
            checkpointIfDue(base, engine, draft);
            return {change.rewritten.size(), std::ssize(bins), base.version + 1};
        }
    }
    throw Failure("The files of the Delta table '" + folder +
                  "' are not merged, because other writers keep replacing them.");
}

} // namespace millrace
