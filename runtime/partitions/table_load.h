#pragma once

#include "model/dataflow/partitioning.h"
#include "runtime/destinations/load.h"
#include "runtime/destinations/table_target.h"
#include "runtime/partitions/stored.h"

namespace millrace::partitions {

/// What one partition has put into a destination.
struct Written {
    qint64 rows = 0;
    qint64 bytes = 0;
    qint64 rowsSetAside = 0;
};

/// What a refresh does to the partitions of the tables that it replaces.
struct Outcome {
    std::vector<State> loaded;
    QSet<QString> kept;                ///< Labels.
    std::function<bool(int)> isFrozen; ///< If set, such periods stay, also in files that belong to no partition.
};

/// A load into a Delta table, a partition at a time. Until `commit`, nothing shows.
class TableLoad {
public:
    /// The load's target must be a table.
    explicit TableLoad(Load load);

    const TableTarget& target() const { return *target_; }

    /// Reads the partitions that the table holds of this scheme.
    void look(const QString& scheme) { holdings_ = Holdings::of(target_->base(), scheme); }
    const Holdings& holdings() const { return holdings_; }

    /// Whether the types of its columns follow from those of the query alone.
    bool isTyped(const m::Table& rows) const;

    /// Chooses the columns, from the query or from all rows that will be written. Throws a Failure if they do not fit.
    void settle(const Cargo& cargo, bool keepsRows);

    /// Several threads may be in these two at once.
    Written write(const QString& label, const Cargo& cargo);
    Written adopt(const QString& label, TableTarget::Files files);

    /// Writes files for `adopt` in a folder of their own, from rows that have their keys as a last column.
    std::map<int, TableTarget::Files> writeSplit(const m::Table& keyed, const QString& folder) const;

    /// Everything that may still fail for a reason of its own, so that several tables then commit together.
    void prepare(const Outcome& outcome, const Partitioning& partitioning, const QString& scratch);
    void commit();

private:
    Fitted fitted(const m::Table& rows) const;
    TableTarget& errors();
    std::vector<TableTarget::Tagged> refitted(const QSet<QString>& labels);
    std::vector<TableTarget::Tagged> rescued(const Outcome& outcome, const Partitioning& partitioning,
                                             const QString& scratch);
    plan::TableRef storedRows(const QStringList& paths) const;
    void checkNothingIsDropped() const;
    void prepareErrors(const Outcome& outcome);

    Load load_;
    TableTarget* target_;
    Holdings holdings_;
    KnownTypes known_;
    std::vector<delta::Field> fields_;

    std::mutex mutex_;
    std::map<QString, TableTarget::Files> files_;
    std::unique_ptr<TableTarget> errors_;
    std::vector<delta::Field> errorFields_;
    std::map<QString, TableTarget::Files> errorFiles_;
};

} // namespace millrace::partitions
