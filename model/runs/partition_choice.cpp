#include "model/runs/partition_choice.h"

#include "model/wording.h"

namespace millrace {
namespace {

/// Where one query's name starts another's, the longer one has the partition.
std::vector<const Query*> ownersOf(const Dataflow& dataflow, const QString& name) {
    std::vector<const Query*> listing;
    const Query* naming = nullptr;
    for (const Query& query : dataflow.queries()) {
        if (query.partitioning &&
            std::ranges::count(query.partitioning->filters, name, &Partitioning::Filter::name) > 0) {
            listing.push_back(&query);
        } else if (query.partitioning && name.startsWith(query.name + " - ") &&
                   (naming == nullptr || query.name.size() > naming->name.size())) {
            naming = &query;
        }
    }
    return listing.empty() && naming != nullptr ? std::vector{naming} : listing;
}

/// A label alone will do where only one query can be meant.
QString fullName(const Dataflow& dataflow, const QStringList& only, const QString& name) {
    if (!ownersOf(dataflow, name).empty()) {
        return name;
    }
    QStringList candidates;
    for (const Query& query : dataflow.queries()) {
        if (query.partitioning && (only.isEmpty() || only.contains(query.name))) {
            candidates << query.name;
        }
    }
    if (candidates.size() != 1) {
        throw Failure("There is no partition \"" + name + "\". " +
                      (candidates.isEmpty()
                           ? "No query of this refresh is partitioned."
                           : "A partition's name starts with its query's: " + listText(candidates) + "."));
    }
    return candidates.front() + " - " + name;
}

} // namespace

QString whyLoadsAll(const Query& query) {
    const auto other = std::ranges::find(query.destinations, false, &Destination::replacesTable);
    if (other == query.destinations.end()) {
        return query.destinations.empty() ? "this query has no destination" : QString();
    }
    return other->kind == Destination::Kind::File            ? "this query loads a file, which is replaced whole"
           : other->kind == Destination::Kind::DatabaseTable ? "this query loads a database"
           : !other->upsertKeys.isEmpty()                    ? "this query's update method is upsert"
                                                             : "this query's update method is Append";
}

RunRequest withPartitionsResolved(const Dataflow& dataflow, RunRequest request) {
    const QStringList only = request.queries;
    for (QString& name : request.partitions) {
        name = fullName(dataflow, only, name);
        std::vector<const Query*> owners = ownersOf(dataflow, name);
        const auto isOther = [&](const Query* owner) { return !only.contains(owner->name); };
        if (!std::ranges::all_of(owners, isOther)) {
            std::erase_if(owners, isOther);
        }
        for (const Query* owner : owners) {
            if (const QString why = whyLoadsAll(*owner); !why.isEmpty()) {
                throw Failure("Partitions can be chosen only where a table is replaced, and " + why +
                                  ". Every refresh loads them all.",
                              {.file = dataflow.document()->file, .query = owner->name});
            }
            if (!request.loaded.contains(owner->name) && !request.queries.contains(owner->name)) {
                request.queries << owner->name;
            }
        }
    }
    return request;
}

QStringList partitionsOf(const Dataflow& dataflow, const Query& query, const QStringList& names) {
    QStringList own = names;
    own.removeIf([&](const QString& name) { return std::ranges::count(ownersOf(dataflow, name), &query) == 0; });
    return own;
}

} // namespace millrace
