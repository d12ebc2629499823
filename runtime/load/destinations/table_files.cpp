#include "runtime/load/destinations/table_files.h"

#include "runtime/connectors/delta/checkpoint.h"
#include "runtime/connectors/delta/cleanup.h"
#include "runtime/connectors/delta/reader.h"

namespace millrace {
namespace {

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

delta::DataFile dataFileOf(const plan::ExportedFile& file, const std::vector<delta::Field>& fields,
                           const QJsonObject& tags) {
    return {QFileInfo(file.path).fileName(), file.bytes, statisticsOf(file, fields), tags};
}

delta::Snapshot asStored(delta::Snapshot table) {
    for (delta::Field& field : table.fields) {
        field.mType.clear();
    }
    return table;
}

m::TableRef rowsAsStored(const delta::Snapshot& table, const QStringList& paths,
                         const std::shared_ptr<Engine>& engine) {
    QStringList files;
    std::ranges::transform(paths, std::back_inserter(files), [&](const QString& path) { return table.locate(path); });
    return delta::readFiles(asStored(table), files, false, engine);
}

Fitted fitAsStored(const m::Table& rows, const delta::Snapshot& table) {
    KnownTypes known;
    for (const delta::Field& field : table.fields) {
        known.insert(field.name, field.type);
    }
    return fitColumns(rows, asStored(table).fields, known);
}

void sweepDrafts(const QString& folder, const std::shared_ptr<Engine>& engine) {
    Draft::sweep(folder, [&] {
        const delta::Snapshot table = delta::Snapshot::read(folder, engine);
        return Draft::Committed{table.version, delta::knownFileNames(table)};
    });
}

bool tryCommit(Draft& draft, const delta::Snapshot& base, const delta::Change& change) {
    QStringList names;
    std::ranges::transform(change.files, std::back_inserter(names), &delta::DataFile::name);
    std::ranges::transform(change.restoredFiles, std::back_inserter(names),
                           [](const QJsonObject& file) { return file[u"path"].toString(); });
    return draft.commit(base.version + 1, names, [&] { return delta::tryCommit(base, change, draft.scratch()); });
}

void checkpointIfDue(const delta::Snapshot& base, const std::shared_ptr<Engine>& engine, const Draft& draft) {
    if (delta::needsCheckpoint(base)) {
        const delta::Snapshot newest = delta::Snapshot::read(base.folder, engine);
        newest.checkWritable(false);
        delta::writeCheckpoint(newest, engine, draft.scratch());
        delta::removeOldLog(newest);
    }
}

} // namespace millrace
