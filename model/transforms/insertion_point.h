#pragma once

#include "model/dataflow/dataflow.h"
#include "model/transforms/transform.h"

namespace millrace::transforms {

/// A dataflow, and the step in it that was written.
struct Placed {
    Dataflow dataflow;
    QString query;
    QString step;
};

/// A query or a parameter, and the M that means it at some insertion point.
struct Named {
    QString name;
    QString m;
};

/// Where a form's step goes. All of these throw Failure.
struct InsertionPoint {
    /// After a step, or with no step after the query's result.
    static InsertionPoint after(const Dataflow& dataflow, const QString& query, const QString& step);

    /// As the source of a new query that starts from the query `from`.
    static InsertionPoint inNewQuery(const Dataflow& dataflow, const QString& name, const QString& from);

    /// With the step of finished values. It becomes part of the step before it where Power Query would do that.
    Placed with(const Transform& transform, const Values& values) const;

    /// With any M, so that it can be evaluated here.
    Placed with(const QString& m) const;

    /// Those of a role that can be used here without making a cycle.
    std::vector<Named> named(Query::Role role) const;

    Dataflow dataflow;
    QString query;
    QString step;
    QString input;         ///< The M of the table that the step works on.
    bool replaces = false; ///< The step takes the place of `step`, and does not follow it.
};

} // namespace millrace::transforms
