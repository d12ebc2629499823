#pragma once

#include "model/dataflow/dataflow.h"

/// Edits of whole queries, across a dataflow's three files. All throw Failure.
namespace millrace {

struct NewQuery {
    QString name;
    QString text;

    bool operator==(const NewQuery&) const = default;
};

/// A dataflow with no queries, for a folder that need not exist yet.
Dataflow emptyDataflow(const QString& folder);

/// `let Source = ... in Source`, laid out as Power Query does.
QString queryWithSource(const QString& source);

/// The `shared` member that defines a query, without attributes.
QString memberText(const NewQuery& query);

/// The first binds those that may be tables to the default destination, if there is one.
Dataflow withNewQueries(const Dataflow& dataflow, const std::vector<NewQuery>& queries);
Dataflow withUnboundQueries(const Dataflow& dataflow, const std::vector<NewQuery>& queries);

/// References, destination attributes, metadata and settings follow, and so does the hidden destination query's name.
Dataflow withQueryRenamed(const Dataflow& dataflow, const QString& query, const QString& name);

/// Both are put in the group of `query`. Neither gets its destination, since two queries cannot fill one table.
Dataflow withDuplicate(const Dataflow& dataflow, const QString& query, const QString& name);
Dataflow withReference(const Dataflow& dataflow, const QString& query, const QString& name);

Dataflow withQueryDescription(const Dataflow& dataflow, const QString& query, const QString& description);

/// Moves the steps before `step` to a new query, from which this one then starts.
Dataflow withPreviousExtracted(const Dataflow& dataflow, const QString& query, const QString& step,
                               const QString& name);

/// Adds a query that gives a part of a step's value, such as the column `[Name]`. An empty `step` is the result.
Dataflow withPartAsQuery(const Dataflow& dataflow, const QString& query, const QString& step, const QString& selectors,
                         const QString& name);

/// Also drops the hidden queries that led to its destinations. What uses it is left as it is.
Dataflow withoutQuery(const Dataflow& dataflow, const QString& query);

/// Drops the queries that led to a destination `before`, and that nothing uses any more.
Dataflow withoutUnusedTargets(const Dataflow& dataflow, const Dataflow& before);

/// The queries that name it, or load through it.
QStringList dependentsOf(const Dataflow& dataflow, const QString& query);

/// The queries and all that they use, however indirectly, in the dataflow's order.
QStringList withAllItUses(const Dataflow& dataflow, const QStringList& queries);

} // namespace millrace
