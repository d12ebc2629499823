#pragma once

#include "model/dataflow/dataflow.h"
#include "model/transforms/field.h"

/// The values of "filterRows" that a click in the grid stands for.
namespace millrace::transforms {

/// One condition. `test` is the label of an operator.
Values filterBy(const QString& column, const QString& test, const QString& literal);

/// Keeps just the rows with one of the literals, or else all other rows.
Values filterByList(const QString& column, const QStringList& literals, bool keep);

/// Keeps the texts that contain `search` in any case, but for some literals.
Values filterBySearch(const QString& column, const QString& search, const QStringList& exceptions);

/// From one value to another, both included, which are still to be entered.
Values filterBetween(const QString& column);

/// A filter that is in force on the rows of some step.
struct AppliedFilter {
    QString step;
    Values values;

    QStringList columns() const;

    /// Whether it keeps the listed values of a column, or all but them. Empty if it has any other condition on the
    /// column.
    struct ValueList {
        bool keeps = false;
        QStringList literals;
    };
    std::optional<ValueList> listOn(const QString& column) const;
};

/// The nearest first. It looks back from `step` for as long as the steps leave the values of the rows as they are.
std::vector<AppliedFilter> filtersAt(const Dataflow& dataflow, const QString& query, const QString& step);

/// Drops the conditions on a column, and the step with them if it has no other. Throws a Failure.
Dataflow withoutConditions(const Dataflow& dataflow, const QString& query, const AppliedFilter& filter,
                           const QString& column);

/// The operators that suit a column of this type. With `onValue`, only those that compare with a value.
QStringList testsFor(const QString& type, bool onValue);

} // namespace millrace::transforms
