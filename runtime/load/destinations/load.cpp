#include "runtime/load/destinations/load.h"

#include "runtime/connectors/database/navigator.h"
#include "runtime/connectors/files/places.h"
#include "runtime/connectors/stores/stores.h"
#include "runtime/load/destinations/error_rows.h"
#include "runtime/load/destinations/table_target.h"
#include "runtime/query/evaluator/evaluator.h"

#include <QFileInfo>

namespace millrace {
namespace {

QString redirected(const QString& path, const QString& scratchStore) {
    if (scratchStore.isEmpty()) {
        return path;
    }
    const QFileInfo place(path);
    return scratchStore + "/" + QString::number(qHash(place.path()), 16) + "/" + place.fileName();
}

/// The path of a file or of a Delta table, or else a table of a database.
using Where = std::variant<QString, database::Position>;

Where locate(m::Evaluator& evaluator, const Query& query, const Destination& destination) {
    const m::Value place = evaluator.member(destination.query);
    if (destination.isFile) {
        return destination.isDefault ? childPath(pathOfPlace(place), query.name + ".csv") : pathOfPlace(place);
    }
    if (std::optional<database::Position> position = database::positionOf(place)) {
        position->table.name = destination.isDefault ? query.name : position->table.name;
        return *position;
    }
    return destinationFolder(place, destination.isDefault ? std::optional(query.name) : std::nullopt);
}

std::unique_ptr<Target> findTarget(m::Evaluator& evaluator, const Query& query, Destination destination,
                                   const QString& scratchStore) {
    if (!destination.unsupported.isEmpty()) {
        throw Failure(destination.unsupported);
    }
    const Where where = locate(evaluator, query, destination);
    if (destination.isFile) {
        const m::Value format =
            destination.formatQuery.isEmpty() ? m::Value() : evaluator.member(destination.formatQuery);
        return fileTarget(redirected(std::get<QString>(where), scratchStore), destination, format);
    }
    for (QString& key : destination.upsertKeys) {
        const auto mapping = std::ranges::find(destination.mappings, key, &ColumnMapping::source);
        key = mapping == destination.mappings.end() ? key : mapping->destination;
    }
    destination.allowCreation = destination.allowCreation || !scratchStore.isEmpty();
    if (const auto* position = std::get_if<database::Position>(&where)) {
        return scratchStore.isEmpty()
                   ? databaseTarget(*position, destination)
                   : std::make_unique<TableTarget>(
                         scratchStore + '/' + QString::number(qHash(query.name + '\n' + destination.query), 16),
                         Destination());
    }
    return std::make_unique<TableTarget>(redirected(std::get<QString>(where), scratchStore), destination);
}

/// By the names that the columns have in the destination.
KnownTypes typesOf(const LoadInput& input, const std::vector<ColumnMapping>& mappings) {
    KnownTypes own;
    for (int i = 0; input.originals && i < input.rows->width(); ++i) {
        own.insert((*input.rows->names())[i], input.originals->fields[i].type);
    }
    KnownTypes mapped;
    for (const auto& [source, destination] : mappings) {
        if (own.contains(source)) {
            mapped.insert(destination, own[source]);
        }
    }
    return mappings.empty() ? own : mapped;
}

/// Whether the files' own columns are loaded, each under its own name.
bool passesUnchanged(const LoadInput& input, const std::vector<ColumnMapping>& mappings) {
    return input.originals &&
           std::ranges::equal(input.originals->fields, input.rows->names()->list(), {}, &delta::Field::name) &&
           (mappings.empty() || mappings.size() == input.originals->fields.size()) &&
           std::ranges::all_of(mappings, [](const ColumnMapping& each) { return each.source == each.destination; });
}

} // namespace

Places placesOf(m::Evaluator& evaluator, const Query& query, const Destination& destination) {
    const Where where = locate(evaluator, query, destination);
    const auto* position = std::get_if<database::Position>(&where);
    const QString place = position != nullptr ? position->place() : std::get<QString>(where);
    if (!destination.isFile) {
        return {place + '/', place + "_errors/"};
    }
    const QString suffix = QFileInfo(place).suffix();
    return {place, QString(place).insert(place.size() - (suffix.isEmpty() ? 0 : suffix.size() + 1), "_errors")};
}

Load::Load(m::Evaluator& evaluator, const Query& query, const Destination& destination, const QString& scratchStore)
    : mappings_(destination.mappings), setsErrorsAside_(query.setsErrorsAside),
      target_(findTarget(evaluator, query, destination, scratchStore)) {}

KnownTypes Load::knownTypes(const LoadInput& input) const {
    return typesOf(input, mappings_);
}

std::optional<Target::FastCopy> Load::fastCopyOf(const LoadInput& input) const {
    const Target::FastCopy copy{passesUnchanged(input, mappings_) ? input.originals : std::nullopt};
    return input.fastCopy ? std::optional(copy) : std::nullopt;
}

void Load::fit(const LoadInput& input) {
    fitted_ = target_->fit(*mapColumns(*input.rows, mappings_), knownTypes(input));
    fastCopy_ = fastCopyOf(input);
}

void Load::write() {
    const qint64 bad = setsErrorsAside_ ? countErrorRows(*fitted_.rows) : 0;
    errors_ = setsErrorsAside_ ? target_->forErrors(bad > 0) : nullptr;
    if (errors_) {
        errors_->write(errors_->fit(*errorRows(*fitted_.rows), {}), std::nullopt);
    }
    if (bad > 0) {
        fitted_.rows = soundRows(*fitted_.rows);
        fastCopy_.reset();
    }
    target_->write(fitted_, fastCopy_);
}

// The errors first, so that rows are never missing from the table with nothing to show for them.
void Load::commit() {
    if (errors_) {
        errors_->commit();
    }
    target_->commit();
}

} // namespace millrace
