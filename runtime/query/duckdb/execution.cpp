#include "runtime/query/duckdb/execution.h"

#include "runtime/query/duckdb/query.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/plan/step_trace.h"
#include "runtime/query/remote/reading.h"

#include <set>

namespace millrace::plan {
namespace {

class FoldedRows {
public:
    FoldedRows(const m::Table& table, Demand demand) : table_(&table) {
        Relation relation = query_.relation(table, demand);
        QStringList items = {relation.fault.isEmpty() ? "NULL::BLOB" : relation.fault};
        for (const Fragment& column : relation.columns) {
            CellPlace& place = places_.emplace_back(column.type, int(items.size()));
            items << column.value;
            if (!column.errors.isEmpty()) {
                place.error = int(items.size());
                items << firstError(column.errors);
            }
        }
        const QString select = query_.select(relation, items, true);
        sql_ = query_.complete(demand == allRows ? select : select + " LIMIT " + QString::number(demand));
    }

    QString sql() const { return query_.serverSql() + sql_; }

    bool next(Row& row) {
        const m::StepScope running(step_);
        if (!std::exchange(started_, true)) {
            query_.start(sql_, table_->node().bulkBytes);
        }
        if (position_ == batch_.rows) {
            m::checkCancelled();
            batch_ = query_.fetch();
            position_ = 0;
            rows_ += qint64(batch_.rows);
            if (batch_.rows == 0) {
                query_.finish(rows_);
                return false;
            }
        }
        if (const engine::Vector& faults = batch_.columns[0]; !faults.isNull(position_)) {
            throw decodeError(faults.bytes(position_));
        }
        row.clear();
        row.reserve(places_.size());
        for (const CellPlace& place : places_) {
            row.push_back(place.read(batch_.columns, position_, *query_.context()));
        }
        ++position_;
        return true;
    }

private:
    TableRef table_;
    m::StepMark step_ = stepFor(table_->node());
    qint64 rows_ = 0;
    Query query_;
    QString sql_;
    std::vector<CellPlace> places_;
    engine::Batch batch_;
    size_t position_ = 0;
    bool started_ = false;
};

} // namespace

RowCursor openFolded(const m::Table& table, Demand demand) {
    return [rows = std::make_shared<FoldedRows>(table, demand)](Row& row) { return rows->next(row); };
}

std::int64_t countFolded(const m::Table& table) {
    Query query;
    Relation relation = query.relation(table);
    const QString fault =
        relation.fault.isEmpty()
            ? "NULL::BLOB"
            : QString("arg_min(%1, %2) FILTER (%1 IS NOT NULL)").arg(relation.fault, query.ordinal(relation));
    query.start(query.complete(query.select(relation, {"count(*)", fault}, false)), table.node().bulkBytes);
    const engine::Batch batch = query.fetch();
    const qint64 count =
        CellPlace{PhysicalType::Integer, 0, 1}.read(batch.columns, 0, *query.context()).get().integer();
    query.fetch(); // The profile is made at the end.
    query.finish(count);
    return count;
}

QString foldedSql(const m::Table& table) {
    return remote::runsOnServer(table) ? remote::serverSql(table) : FoldedRows(table, allRows).sql();
}

EngineUsed engineUsed(const m::Table& table) {
    bool folded = false;
    bool rowWise = m::host().folding == m::Folding::Never;
    std::set<const Node*> seen;
    for (std::vector<const Node*> pending = {&table.node()};
         !pending.empty() && m::host().folding != m::Folding::Never;) {
        const Node* node = pending.back();
        pending.pop_back();
        (node->folds() ? folded : rowWise) = true;
        for (const TableRef& input : node->inputs) {
            if (seen.insert(&input->node()).second) {
                pending.push_back(&input->node());
            }
        }
    }
    return !rowWise ? EngineUsed::Folded : folded ? EngineUsed::Mixed : EngineUsed::RowWise;
}

} // namespace millrace::plan
