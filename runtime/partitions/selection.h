#pragma once

#include "model/dataflow/dataflow.h"
#include "runtime/partitions/piece.h"
#include "runtime/partitions/stored.h"

namespace millrace::partitions {

/// A partition in one refresh.
struct Task {
    Piece piece;
    QString mark;
    bool loads = true; ///< Otherwise the tables keep what they have of it.
};

/// Decides which partitions a refresh loads, and which its tables keep.
struct Selection {
    const Query& query;
    std::vector<const Holdings*> tables;
    QStringList chosen; ///< Full names.
    bool full = false;
    QDate today;

    /// Changes with everything that all partitions depend on. Empty if they must all be loaded.
    QString signature;

    /// Null unless the refresh is incremental.
    std::function<bool(int)> frozen() const;

    /// A stored partition that is not among them is removed. With `all`, there is one for each piece, even if no table
    /// gets it. Throws a Failure if what is chosen cannot be loaded alone.
    std::vector<Task> tasks(std::vector<Piece> pieces, bool all) const;
};

/// Of the M of a query and of all that it uses, its settings, its columns, and what evaluating it has read.
QString signatureOf(const Dataflow& dataflow, const Query& query, const m::Table& table, const m::Stamps& reads);

} // namespace millrace::partitions
