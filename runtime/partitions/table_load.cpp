#include "runtime/partitions/table_load.h"

#include "runtime/delta/reader.h"
#include "runtime/destinations/error_rows.h"
#include "runtime/partitions/by_key.h"
#include "runtime/partitions/formulas.h"
#include "runtime/plan/spine.h"
#include "runtime/platform/files.h"

namespace millrace::partitions {
namespace {

using Files = TableTarget::Files;
using Tagged = TableTarget::Tagged;

Tagged tagged(Files files, const State& state, bool replaces) {
    // A partition without rows keeps one empty file, if that is what remembers it.
    const bool keepsEmpty = !state.mark.isEmpty() && files.size() == 1;
    std::erase_if(files, [&](const plan::ExportedFile& file) { return file.rows == 0 && !keepsEmpty; });
    return {files, replaces ? state.tags(int(files.size())) : QJsonObject()};
}

std::vector<Tagged> taggedAll(const std::map<QString, Files>& files, const Outcome& outcome, bool replaces) {
    std::vector<Tagged> all;
    for (const State& state : outcome.loaded) {
        if (const auto found = files.find(state.label); found != files.end()) {
            all.push_back(tagged(found->second, state, replaces));
        }
    }
    return all;
}

QSet<QString> pathsOf(const Holdings& holdings, const QSet<QString>& labels) {
    QSet<QString> paths;
    for (const Stored& stored : holdings.partitions) {
        if (labels.contains(stored.state.label)) {
            paths += QSet(stored.paths.begin(), stored.paths.end());
        }
    }
    return paths;
}

} // namespace

TableLoad::TableLoad(Load load) : load_(std::move(load)), target_(&dynamic_cast<TableTarget&>(load_.target())) {}

bool TableLoad::isTyped(const m::Table& rows) const {
    return !hasUntypedColumns(*mapColumns(rows, load_.mappings()));
}

void TableLoad::settle(const Cargo& cargo, bool keepsRows) {
    known_ = load_.knownTypes(cargo);
    const plan::TableRef rows = mapColumns(*cargo.rows, load_.mappings());
    fields_ = keepsRows && !target_->hasFixedSchema() ? fieldsFor(*rows, known_, target_->base().fields)
                                                      : target_->fit(*rows, known_).fields;
}

Fitted TableLoad::fitted(const m::Table& rows) const {
    return fitColumns(*mapColumns(rows, load_.mappings()), fields_, known_);
}

TableTarget& TableLoad::errors() {
    const std::scoped_lock lock(mutex_);
    if (!errors_) {
        errors_ = target_->tableForErrors(true);
    }
    return *errors_;
}

Written TableLoad::write(const QString& label, const Cargo& cargo) {
    Fitted rows = fitted(*cargo.rows);
    const qint64 bad = load_.setsErrorsAside() ? countErrorRows(*rows.rows) : 0;
    if (bad > 0) {
        const Fitted aside = errors().fit(*errorRows(*rows.rows), {});
        Files files = errors().writeFiles(aside, std::nullopt);
        rows.rows = soundRows(*rows.rows);
        const std::scoped_lock lock(mutex_);
        errorFields_ = aside.fields;
        errorFiles_[label] = std::move(files);
    }
    Written written = adopt(label, target_->writeFiles(rows, bad > 0 ? std::nullopt : load_.fastCopyOf(cargo)));
    written.rowsSetAside = bad;
    return written;
}

Written TableLoad::adopt(const QString& label, Files files) {
    if (!files.empty() && QFileInfo(files.front().path).path() != target_->path) {
        files = target_->moveIn(std::move(files));
    }
    Written written;
    for (const plan::ExportedFile& file : files) {
        platform::flushToDisk(file.path); // Now, while other partitions compute, and not all at the commit.
        written.rows += file.rows;
        written.bytes += file.bytes;
    }
    const std::scoped_lock lock(mutex_);
    files_[label] = std::move(files);
    return written;
}

std::map<int, Files> TableLoad::writeSplit(const m::Table& keyed, const QString& folder) const {
    const plan::TableRef bare =
        plan::makeTable(plan::withoutLastColumn(keyed)->schema(), {plan::Rows{}, {}, "It is a stand-in."});
    const Fitted shape = fitted(*bare);
    return plan::exportSplit(*plan::rebased(*shape.rows, plan::depthOf(*bare, *shape.rows), &keyed), shape.stored,
                             folder);
}

plan::TableRef TableLoad::storedRows(const QStringList& paths) const {
    QStringList files;
    std::ranges::transform(paths, std::back_inserter(files),
                           [this](const QString& path) { return target_->base().locate(path); });
    return delta::readFiles(target_->base(), files, false);
}

void TableLoad::checkNothingIsDropped() const {
    for (const delta::Field& field : target_->base().fields) {
        if (std::ranges::count(fields_, field.name, &delta::Field::name) == 0) {
            throw target_->base().refusal("has the column '" + field.name +
                                          "' in rows that this refresh keeps, and the query no longer has it. Bring "
                                          "the column back, refresh in full, or load into another table");
        }
    }
}

/// Kept partitions are written again when the columns change, so that all files of the table agree.
std::vector<Tagged> TableLoad::refitted(const QSet<QString>& labels) {
    std::vector<Tagged> all;
    for (const Stored& stored : holdings_.partitions) {
        if (labels.contains(stored.state.label)) {
            checkNothingIsDropped();
            const Fitted rows = fitColumns(*storedRows(stored.paths), fields_, {});
            all.push_back(tagged(target_->writeFiles(rows, std::nullopt), stored.state, true));
        }
    }
    return all;
}

/// Frozen periods in foreign files become partitions, since the source may no longer have their rows.
std::vector<Tagged> TableLoad::rescued(const Outcome& outcome, const Partitioning& partitioning,
                                       const QString& scratch) {
    const auto mapping = std::ranges::find(load_.mappings(), partitioning.column, &ColumnMapping::source);
    const QString column = mapping == load_.mappings().end() ? partitioning.column : mapping->destination;
    const plan::TableRef old = storedRows(holdings_.foreign);
    if (old->names()->find(column) < 0) {
        throw target_->base().refusal("has no column '" + column +
                                      "', by which to tell its rows that are older than the window");
    }
    const Keys keys(partitioning);
    QSet<int> reloaded;
    for (const State& state : outcome.loaded) {
        reloaded << state.key;
    }
    const plan::TableRef frozen = rowsWhere(*old, keys.formula({plan::cell(old->position(column))}, old->schema()),
                                            [&](int key) { return outcome.isFrozen(key) && !reloaded.contains(key); });
    const Fitted rows = fitColumns(*frozen, fields_, {});
    const plan::TableRef split = keyed({rows.rows, 0, {plan::cell(rows.rows->position(column))}}, keys, {});
    std::vector<Tagged> all;
    for (auto& [key, files] :
         plan::exportSplit(*split, rows.stored, scratch + "/" + QString::number(qHash(target_->path)))) {
        checkNothingIsDropped();
        all.push_back(tagged(target_->moveIn(std::move(files)), {keys.label(key), key, keys.scheme()}, true));
    }
    return all;
}

void TableLoad::prepareErrors(const Outcome& outcome) {
    if (!errors_ && load_.setsErrorsAside()) {
        errors_ = target_->tableForErrors(false);
    }
    if (errors_) {
        const std::vector<delta::Field>& old = errors_->base().fields;
        const bool alike = errorFields_.empty() || errorFields_ == old;
        errors_->take(alike ? old : errorFields_, taggedAll(errorFiles_, outcome, errors_->replaces()),
                      alike && errors_->replaces() ? std::optional(pathsOf(Holdings::of(errors_->base()), outcome.kept))
                                                   : std::nullopt);
    }
}

void TableLoad::prepare(const Outcome& outcome, const Partitioning& partitioning, const QString& scratch) {
    std::vector<Tagged> files = taggedAll(files_, outcome, target_->replaces());
    QSet<QString> kept = pathsOf(holdings_, outcome.kept);
    const bool buildsOnBase = target_->replaces() && (!kept.isEmpty() || outcome.isFrozen);
    if (fields_ != target_->base().fields) {
        std::ranges::move(refitted(outcome.kept), std::back_inserter(files));
        kept.clear();
    }
    if (outcome.isFrozen && !holdings_.foreign.isEmpty()) {
        std::ranges::move(rescued(outcome, partitioning, scratch), std::back_inserter(files));
    }
    prepareErrors(outcome);
    target_->take(fields_, std::move(files), buildsOnBase ? std::optional(kept) : std::nullopt);
}

// The errors first, so that rows are never missing from the table with nothing to show for them.
void TableLoad::commit() {
    if (errors_) {
        errors_->commit();
    }
    target_->commit();
}

} // namespace millrace::partitions
