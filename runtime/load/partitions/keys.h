#pragma once

#include "model/dataflow/partitioning.h"
#include "runtime/query/plan/scalar.h"
#include "runtime/values/table.h"

namespace millrace::partitions {

/// The least and the greatest value that ranges divide.
struct Span {
    double low = 0;
    double high = 0;
    bool whole = false;

    /// The rows with a finite number and those without, if the span has just been measured.
    qint64 rowsInside = 0;
    qint64 rowsOutside = 0;
};

/// Bounds on a column, which all rows of a partition lie within: days from the year 1, or numbers.
struct Bounds {
    std::optional<double> from;
    std::optional<double> before;
    bool onlyNull = false;
};

/// Numbers the partitions of a division by period, range or filter. It holds nothing of an evaluator.
class Keys {
public:
    explicit Keys(Partitioning partitioning, Span span = {});

    const Partitioning& partitioning() const { return partitioning_; }

    /// A row's number, or `remainderKey`, which is never null and never an error.
    /// `inputs` are the column's value, or what each filter gives.
    plan::ScalarPtr formula(const std::vector<plan::ScalarPtr>& inputs, const m::Schema& schema) const;

    /// The partitions that exist even without rows are those from 0 up to this.
    int fixedCount() const;

    QString label(int key) const;
    std::optional<Bounds> bounds(int key) const;

    /// Equal for two divisions only if each label means the same rows in both.
    QString scheme() const;

    /// Empty unless it is the scheme of these ranges over some span.
    static std::optional<Span> spanIn(const QString& scheme, const Partitioning& partitioning);

private:
    double width() const { return span_.high - span_.low + (span_.whole ? 1 : 0); }
    double startOf(int range) const;

    Partitioning partitioning_;
    Span span_;
};

/// Reads the table for the finite numbers that `value` gives.
Span spanOf(const m::Table& table, const plan::ScalarPtr& value);

} // namespace millrace::partitions
