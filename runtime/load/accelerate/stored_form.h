#pragma once

#include "model/kql/syntax.h"
#include "runtime/connectors/delta/scan.h"

namespace millrace::accelerate {

/// A Delta table's columns as KQL sees them and segments hold them, so that a query converts nothing that is cached.
struct StoredForm {
    /// For reading the files at `paths`.
    StoredForm(const delta::Snapshot& table, const QStringList& paths);

    m::Schema schema() const;

    /// From the SELECT of a delta::Scan. The columns are p0, p1 and so on, and then `last`, which may read `ordinal`.
    QString select(const QString& scan, const QString& last) const;

    QStringList names;
    std::vector<std::pair<kql::Type, int>> types; ///< With a decimal's scale.
    QStringList items;
};

} // namespace millrace::accelerate
