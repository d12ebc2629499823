#include "model/wording.h"
#include "runtime/load/partitions/by_key.h"
#include "runtime/load/partitions/formulas.h"
#include "runtime/load/partitions/table_load.h"
#include "runtime/values/context/context.h"

/// How a load of incremental refresh keeps a table's history.
namespace millrace::partitions {
namespace {

QStringList pathsOf(const TableTarget::Files& files) {
    QStringList paths;
    std::ranges::transform(files, std::back_inserter(paths), &plan::ExportedFile::path);
    return paths;
}

} // namespace

void TableLoad::adoptForeign(const Partitioning& partitioning, const Retention& retention, const QString& scratch) {
    if (partitions_.foreign.isEmpty()) {
        return;
    }
    const delta::Snapshot& base = target_->base();
    const QString column = destinationName(partitioning.column, load_.mappings());
    const m::TableRef old = storedRows(filesOf({.paths = partitions_.foreign}));
    if (old->names()->find(column) < 0) {
        throw base.refusal("has no column '" + column + "', by which to tell its rows that are older than the window");
    }
    const Keys keys(partitioning);
    const std::vector date{plan::cell(old->position(column))};
    const auto stays = [retention](int key) { return retention.isHistory(key) || !retention.isInWindow(key); };
    const Fitted rows = fitColumns(*rowsWhere(*old, keys.formula(date, old->schema()), stays), base.fields, {});
    for (const auto& [key, files] : plan::exportSplit(*keyed({rows.rows, 0, date}, keys, {}), rows.stored,
                                                      scratch + "/" + QString::number(qHash(target_->path)))) {
        Stored& stored = partitions_.partitions[keys.label(key)];
        stored.state = {
            .label = keys.label(key), .key = key, .scheme = keys.scheme(), .historyEnd = retention.historyEnd};
        stored.adopted = pathsOf(files);
        stored.rows += countOf(files).rows;
    }
}

RowComparison TableLoad::comparison(const Outcome& outcome, const QStringList& storedFiles) const {
    const Retention& retention = outcome.retention.value();
    QStringList current;
    for (const auto& [label, files] : files_) {
        current << pathsOf(files);
    }
    QStringList previous;
    for (const Stored& stored : partitions_.partitions) {
        previous << filesOf(stored);
        if (outcome.kept.contains(stored.state.label) && !retention.isHistory(stored.state.key) &&
            !files_.contains(stored.state.label)) {
            current << filesOf(stored);
        }
    }
    return {rowsIn(storedFiles, fields_, target_->engine()),
            rowsIn(current, fields_, target_->engine()),
            rowsIn(previous, fields_, target_->engine()),
            destinationName(retention.settings.column, load_.mappings()),
            destinationName(retention.settings.bookmark, load_.mappings()),
            retention.settings.bucket,
            outcome.oldestInSource};
}

std::map<QString, Written> TableLoad::mergeHistory(Outcome& outcome) {
    const Retention& retention = outcome.retention.value();
    std::vector<ChangedPeriod> periods;
    QStringList storedFiles;
    for (const Stored& stored : partitions_.partitions) {
        const auto loaded = files_.find(stored.state.label);
        const qint64 count = loaded == files_.end() ? 0 : countOf(loaded->second).rows;
        if (outcome.merged.contains(stored.state.label)) {
            periods.push_back({&stored, storedRows(filesOf(stored)),
                               count > 0 ? rowsIn(pathsOf(loaded->second), fields_, target_->engine()) : nullptr,
                               count});
            storedFiles << filesOf(stored);
        }
    }
    std::map<QString, Written> dropped;
    for (const auto& [label, files] : files_) {
        if (outcome.kept.contains(label)) {
            dropped[label] = countOf(files);
        }
    }
    if (periods.empty()) {
        return dropped;
    }
    std::optional<QStringList> keys = retention.rowKeys;
    for (qsizetype i = 0; keys && i < keys->size(); ++i) {
        (*keys)[i] = destinationName(keys->at(i), load_.mappings());
    }
    const std::vector<MergedPeriod> merged = mergePeriods(periods, comparison(outcome, storedFiles), keys, retention);
    for (size_t i = 0; i < periods.size(); ++i) {
        const State& old = periods[i].stored->state;
        if (outcome.kept.remove(old.label)) {
            outcome.loaded.push_back(
                {old.label, old.key, old.scheme, {}, {}, old.queryDigest, comparedWithNothing, retention.historyEnd});
        }
        TableTarget::Files& files = files_[old.label];
        if (!merged[i].takesLoaded) {
            dropped[old.label] = countOf(std::exchange(files, {}));
        }
        const TableTarget::Files kept = merged[i].keptRows ? rewritten(*merged[i].keptRows) : TableTarget::Files();
        if (countOf(kept).rows > 0) {
            std::ranges::copy(kept, std::back_inserter(files));
            State& state = *std::ranges::find(outcome.loaded, old.label, &State::label);
            state.queryDigest = retention.isOutdated(old) && old.queryDigest.isEmpty() ? "unknown" : old.queryDigest;
        }
    }
    return dropped;
}

/// Periods that the source has lost are named only after an edit, since nothing can be done about them.
void TableLoad::warnOfOutdated(const Outcome& outcome) const {
    const Retention& retention = outcome.retention.value();
    std::vector<State> states = outcome.loaded;
    for (const Stored& stored : partitions_.partitions) {
        if (outcome.kept.contains(stored.state.label)) {
            states.push_back(stored.state);
        }
    }
    std::ranges::sort(states, {}, &State::key);
    QStringList reloadable;
    QStringList onlyHere;
    for (const State& state : states) {
        if (retention.isOutdated(state) && (state.compared != comparedWithNothing || retention.edited)) {
            (state.compared == comparedWithNothing ? onlyHere : reloadable) << state.label;
        }
    }
    if (!reloadable.isEmpty()) {
        m::warn("Rows of " + listText(reloadable) +
                " were made by an earlier version of the query, and are kept. Reload those partitions, or refresh "
                "with --full, to have just what the query gives there now.");
    }
    if (!onlyHere.isEmpty()) {
        m::warn("The rows of " + listText(onlyHere) +
                " were made by an earlier version of the query. They stay so, because it now gives no rows there.");
    }
}

} // namespace millrace::partitions
