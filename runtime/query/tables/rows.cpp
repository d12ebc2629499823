#include "runtime/query/tables/rows.h"

#include "runtime/query/duckdb/execution.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/lookup/history.h"
#include "runtime/query/lookup/kept_list.h"
#include "runtime/query/remote/reading.h"
#include "runtime/query/rowwise/row_operators.h"
#include "runtime/query/tables/cluster_column.h"
#include "runtime/query/tables/cluster_reader.h"
#include "runtime/query/tables/fallback.h"
#include "runtime/query/tables/group_steps.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/searches.h"
#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/operators/comparison.h"

namespace millrace::plan {
namespace {

bool streamsFew(const Node& node, Demand demand) {
    constexpr Demand fewRows = 5000;
    return demand <= fewRows && (node.inputs.empty() || inputDemand(node, demand) <= fewRows);
}

void checkScan(const Node& node, Demand demand) {
    if (m::host().forbidsScans && node.bulkBytes > 0 && !streamsFew(node, demand)) {
        throw ScanForbidden();
    }
}

bool paysToFold(const Node& node, Demand demand) {
    constexpr qint64 leastBytes = qint64(64) << 10;
    if (node.needsEngine()) {
        return true;
    }
    if (!node.folds() || m::host().folding != m::Folding::Auto) {
        // Even a test would wait too long for a statement for each row.
        return node.folds() && m::host().folding == m::Folding::Always && !m::currentStep().isInCall() &&
               (node.bulkBytes < leastBytes || !streamsFew(node, demand));
    }
    // The first rows of a stream come sooner one by one, and only the cells that are read get computed.
    return node.bulkBytes >= leastBytes && !node.inputs.empty() && !streamsFew(node, demand);
}

std::optional<m::Value> findByKey(const m::Table& table, const m::Record& key) {
    std::vector<int> columns;
    for (const QString& name : key.names()->list()) {
        columns.push_back(table.position(name));
    }
    std::optional<m::Value> found;
    Row row;
    for (const RowCursor next = table.open(); next(row);) {
        const auto matches = [&](const m::Lazy& wanted, int column) {
            const m::Value& own = row[column].get();
            return m::equal(own, wanted.get());
        };
        if (!std::ranges::equal(key.fields(), columns, matches)) {
            continue;
        }
        if (found) {
            throw m::Error::severalRowsWithKey(m::Ref<const m::Record>(&key));
        }
        found = table.recordOf(row);
    }
    return found;
}

} // namespace

RowCursor PlannedTable::open(Demand demand) const {
    m::noteRead(node().reads);
    if (const lookup::Selection* shared = lookup::sharedRows(*this)) {
        return shared->open();
    }
    checkScan(node(), demand);
    if (ClusterReader* cluster = clusterReaderFor(*this); cluster != nullptr && !streamsFew(node(), demand)) {
        return cluster->open(*this, demand);
    }
    if (remote::runsOnServer(*this)) {
        return openWithFallback(*this, demand, remote::openOnServer);
    }
    if (node().needsEngine()) {
        return openFolded(*this, demand);
    }
    return paysToFold(node(), demand) ? openWithFallback(*this, demand, openFolded) : openRowWise(*this, demand);
}

std::vector<Row> readRows(const m::Table& table, Demand demand) {
    std::vector<Row> rows;
    Row row;
    for (const RowCursor next = table.open(demand); std::ssize(rows) < demand && next(row);) {
        rows.push_back(std::move(row));
    }
    return rows;
}

std::optional<std::int64_t> knownCount(const m::Table& table) {
    m::checkStack();
    const Node* node = &table.node();
    while (node->as<Project>()) {
        node = &node->inputs[0]->node();
    }
    if (node->as<Append>()) {
        std::optional<std::int64_t> sum = 0;
        for (size_t i = 0; sum && i < node->inputs.size(); ++i) {
            const std::optional<std::int64_t> own = knownCount(*node->inputs[i]);
            sum = own ? std::optional(*sum + *own) : std::nullopt;
        }
        return sum;
    }
    return node->as<Rows>()         ? std::ssize(node->as<Rows>()->rows)
           : node->as<EngineScan>() ? node->as<EngineScan>()->rows
                                    : std::nullopt;
}

std::int64_t countRows(const m::Table& table) {
    m::noteRead(table.node().reads);
    if (const std::optional<std::int64_t> known = knownCount(table)) {
        return *known;
    }
    if (const lookup::Selection* kept = keptRowsOf(table)) {
        kept->raiseEnd();
        return kept->size();
    }
    checkScan(table.node(), allRows);
    if (ClusterReader* cluster = clusterReaderFor(table)) {
        return cluster->count(table);
    }
    try {
        if (const auto count = remote::runsOnServer(table) ? remote::countOnServer(table) : std::nullopt) {
            return *count;
        }
        if (const TableRef bare = project(table, {});
            bare->node().inputs[0]->node().folds() && paysToFold(bare->node(), allRows)) {
            return countFolded(*bare);
        }
    } catch (...) {
        if (!fallBack()) {
            throw;
        }
    }
    std::int64_t count = 0;
    Row row;
    for (const RowCursor next = table.open(); next(row);) {
        ++count;
    }
    return count;
}

std::optional<m::Value> PlannedTable::findRow(const m::Value& selector) const {
    if (node().isOfGroup) {
        return rowOfAnyGroup(*this, selector);
    }
    if (auto known = m::reusesWork() && !(node().as<Generated>() && node().as<Generated>()->select)
                         ? rowInMemory(*this, selector)
                         : std::nullopt) {
        return *known;
    }
    if (selector.is(m::Kind::Record)) {
        const auto* generated = node().as<Generated>();
        return generated && generated->select ? generated->select(selector.record())
                                              : findByKey(*this, selector.record());
    }
    const std::int64_t position = selector.integer();
    if (const auto* stored = node().as<Rows>()) {
        m::noteRead(node().reads);
        return position < std::ssize(stored->rows) ? std::optional(recordOf(stored->rows[position])) : std::nullopt;
    }
    std::vector<Row> rows = readRows(*slice(*this, position, 1));
    return rows.empty() ? std::nullopt : std::optional(recordOf(std::move(rows[0])));
}

m::Value PlannedTable::columnValues(int position) const {
    if (const auto* stored = node().as<Rows>()) {
        m::noteRead(node().reads);
        return m::makeIndexedList(std::ssize(stored->rows), [kept = sharedNode(), stored, position](std::int64_t row) {
            return stored->rows[row][position];
        });
    }
    if (const lookup::Selection* kept = keptRowsOf(*this)) {
        return lookup::listOf(*kept, position);
    }
    const TableRef column = selectColumns({(*names())[position]}, false);
    return clusterReaderFor(*column) != nullptr || (m::host().cluster != nullptr && comesFromListing(*column))
               ? makeClusterColumn(*column)
               : m::makeColumnList(*column, !node().isUnbounded);
}

TableRef makeTable(Schema schema, std::vector<Row> rows) {
    for (int column = 0; column < schema.size(); ++column) {
        m::ProvenCells cells;
        std::ranges::for_each(rows, [&](const Row& row) { cells.add(row[column]); });
        schema.columns[column].proven = cells.all();
    }
    return makeTable(std::move(schema), {Rows{std::move(rows)}, {}, "Its rows are in memory."});
}

TableRef asExpansion(const m::Table& table, m::Recipe recipe) {
    Node node = table.node();
    std::get<Generated>(node.operation).expansion = std::make_shared<const m::Recipe>(std::move(recipe));
    return table.withPlan(table.schema(), std::make_shared<const Node>(std::move(node)));
}

TableRef makeSource(Schema schema, QString name, bool mayBeEndless, std::function<RowCursor(Demand)> open) {
    return makeTable(std::move(schema), {.operation = Generated{std::move(open)},
                                         .whyNot = name.append(" runs row by row."),
                                         .isUnbounded = mayBeEndless});
}

TableRef makeTable(Schema schema, QString name, std::vector<TableRef> inputs, std::function<RowCursor(Demand)> open) {
    return makeTable(std::move(schema),
                     {Generated{std::move(open)}, std::move(inputs), name.append(" runs row by row.")});
}

} // namespace millrace::plan
