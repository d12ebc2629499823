#pragma once

#include "runtime/query/plan/nodes.h"

namespace millrace::plan {

/// The one kind of M table. Its rows are read in rows.cpp.
class PlannedTable final : public m::Table {
public:
    PlannedTable(Schema schema, std::shared_ptr<const Node> node) : Table(std::move(schema), std::move(node)) {}

    RowCursor open(Demand demand) const override;
    std::optional<m::Value> findRow(const m::Value& selector) const override;
    m::Value columnValues(int position) const override;
    TableRef selectColumns(const QStringList& names, bool nullIfMissing) const override;
    TableRef followedBy(const Table& other) const override;
    TableRef withPlan(Schema schema, std::shared_ptr<const Node> node) const override;
    void noteValueOf(int step) const override;
};

/// Completes the node from its inputs.
TableRef makeTable(Schema schema, Node node);

} // namespace millrace::plan
