#pragma once

#include "model/dataflow/dataflow.h"
#include "runtime/load/partitions/stored.h"

namespace millrace::partitions {

/// Which periods an incremental refresh takes for history, whose rows the table keeps even if the source loses them.
struct Retention {
    /// `saved` is the dataflow without the values that a run gives its parameters.
    Retention(const Dataflow& saved, const Query& query, QDate today);

    /// What has left the window once stays history, even if the window is then made longer.
    void takeIn(const TablePartitions& table);

    bool isInWindow(int key) const;
    bool isHistory(int key) const;

    /// Whether an earlier version of the query made the rows.
    bool isOutdated(const State& state) const {
        return state.queryDigest.isEmpty() ? edited : state.queryDigest != queryDigest;
    }

    Incremental settings;
    std::optional<QStringList> rowKeys; ///< As Settings::rowKeys.
    std::pair<int, int> window;
    QDate historyEnd;
    QString queryDigest;
    bool edited = false;         ///< Since the last refresh.
    bool hasGivenValues = false; ///< The run gives parameters values of its own, and so may read another source.
};

} // namespace millrace::partitions
