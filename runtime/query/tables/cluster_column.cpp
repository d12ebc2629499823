#include "runtime/query/tables/cluster_column.h"

#include "runtime/query/evaluator/host.h"
#include "runtime/query/evaluator/library.h"
#include "runtime/query/plan/nodes.h"
#include "runtime/query/tables/cluster_reader.h"
#include "runtime/query/tables/combined_files.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/list.h"
#include "runtime/values/type.h"

namespace millrace::plan {
namespace {

m::Value builtin(const QString& name) {
    return (*m::host().library)[name];
}

TableRef applied(const QString& function, const std::vector<m::Value>& arguments) {
    return &builtin(function).function().invoke(arguments).table();
}

/// Whether every column is of a kind, and may be null.
const m::FunctionMaker findingKind("whether columns are of a kind", [](m::Arguments made) {
    return m::makeFunction(m::Signature::of({"table"}), [kind = m::Kind(made[0].integer())](m::Arguments given) {
        return m::Value(std::ranges::all_of(given[0].table().schema().columns, [&](const Column& column) {
            return column.type.type().kind == kind && column.type.type().admitsNull();
        }));
    });
});

/// The names in a column of tables, which a job finds. Empty unless all of their columns are of this kind.
std::optional<Row> namesIn(const m::Table& column, m::Kind kind) {
    const m::Value any = m::primitiveType(m::Kind::Any);
    const m::Value isOfKind = findingKind({m::Value(std::int64_t(kind))});
    const TableRef lists = project(column, {{"name", any, call(builtin("Table.ColumnNames"), {cell(0)})},
                                            {"isOfKind", any, call(isOfKind, {cell(0)})}});
    const TableRef found = project(*applied("Table.ExpandListColumn", {lists, "name"}),
                                   {{"name", any, recast(cell(0), PhysicalType::Text)},
                                    {"isOfKind", any, recast(cell(1), PhysicalType::Logical)}});
    Row names;
    Row row;
    for (const RowCursor next = m::host().cluster->open(*distinct(*found, {0, 1}), allRows); next(row);) {
        if (!row[1].get().logical()) {
            return std::nullopt;
        }
        if (!row[0].get().isNull()) {
            names.push_back(row[0]);
        }
    }
    return names;
}

/// What Table.Combine makes of a column of tables, if they come from files that are for the workers. Otherwise null.
TableRef combinedOnWorkers(const m::Table& column) {
    const TableRef first = sampleForWorkers(column, 0);
    if (!first) {
        return {};
    }
    const bool isText = first->width() > 0 && first->column(0).type.type().kind == m::Kind::Text;
    const std::optional<Row> names = namesIn(column, isText ? m::Kind::Text : m::Kind::Any);
    if (!names) {
        m::warn("Table.Combine reads each file on this machine, to learn the types of their columns.");
        return {};
    }
    const ScalarPtr hasRows =
        makeScalar(Scalar::Unary{syntax::UnaryOperator::Not}, {call(builtin("Table.IsEmpty"), {cell(0)})});
    const TableRef all =
        applied("Table.ExpandTableColumn", {filter(column, hasRows), (*column.names())[0], m::makeList(*names)});
    std::vector<Output> outputs = outputsOf(*all);
    for (Output& output : outputs) {
        output.type = isText ? first->column(0).type : output.type;
    }
    return project(*all, outputs);
}

class ClusterColumn final : public m::List {
public:
    explicit ClusterColumn(const m::Table& column) : cells_(m::makeColumnList(column, !column.node().isUnbounded)) {}

    m::ItemCursor open() const override { return cells_.list().open(); }
    std::int64_t count() const override { return countRows(*column()); }
    std::optional<m::Lazy> at(std::int64_t position) const override { return cells_.list().at(position); }
    bool isIndexed() const override { return false; }
    bool isFinite() const override { return cells_.list().isFinite(); }
    const m::Table* column() const override { return cells_.list().column(); }

    std::optional<m::Value> shortcut(const m::Function& function, m::Arguments given) const override {
        using enum m::SqlForm;
        const m::Table& table = *column();
        const m::SqlForm form = function.traits().sql;
        if (m::host().cluster == nullptr || !std::ranges::all_of(given.subspan(1), &m::Value::isNull)) {
            return std::nullopt;
        }
        if (const TableRef all = function.name() == "Table.Combine" ? combinedOnWorkers(table) : nullptr) {
            return all;
        }
        if (clusterReaderFor(table) == nullptr) {
            return std::nullopt;
        }
        if (form == Distinct) {
            return distinct(table, {0})->columnValues(0);
        }
        if (!QList{Sum, Average, Median, Min, Max, CountValues, First, Last}.contains(form)) {
            return std::nullopt;
        }
        const QString& name = (*table.names())[0];
        const ScalarPtr cells = call(builtin("Table.Column"), {makeScalar(Scalar::Whole{}), constant(name)});
        const TableRef total =
            totals(table, {{name, m::primitiveType(m::Kind::Any), call(m::Ref(&function), {cells})}});
        return total->node().folds() ? std::optional(readRows(*total).at(0)[0].get()) : std::nullopt;
    }

private:
    m::Value cells_;
};

} // namespace

m::Value makeClusterColumn(const m::Table& column) {
    return m::make<ClusterColumn>(column);
}

} // namespace millrace::plan
