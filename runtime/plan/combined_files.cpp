#include "runtime/plan/nodes.h"
#include "runtime/plan/operations.h"
#include "runtime/plan/rows.h"
#include "runtime/plan/spine.h"

namespace millrace::plan {
namespace {

bool comesFromListing(const m::Table& table) {
    const Node* node = &table.node();
    while (node->inputs.size() == 1) {
        node = &node->inputs[0]->node();
    }
    return node->as<Rows>() && node->as<Rows>()->listsFiles;
}

bool hasRows(const m::Table& table) {
    const Node* node = &table.node();
    while (node->as<Project>()) {
        node = &node->inputs[0]->node();
    }
    const auto* scan = node->as<ParquetScan>();
    return (scan && scan->hasRows) || !firstRow(table).empty();
}

TableRef partFor(const Row& file, int column, const QStringList& fields, std::vector<Output> outputs) {
    // A file without rows still gives one, of nulls.
    bool empty = true;
    const auto [content, origin] = traceToFile([&] {
        const m::Value& value = file[column].get();
        empty = value.isNull() || !hasRows(value.table());
        return value.isNull() ? makeTable(Schema(), std::vector<Row>()) : &value.table();
    });
    const TableRef rows = empty ? makeTable(Schema(), std::vector<Row>(1)) : content;
    auto field = fields.begin();
    for (Output& output : outputs) {
        if (const auto* outer = output.value->as<Scalar::Cell>()) {
            output.value = constant(file[outer->column]);
        } else if (const int position = rows->names()->find(*field++); position >= 0) {
            output.value = cell(position);
        }
    }
    return withOrigin(*project(*rows, outputs), origin);
}

} // namespace

TableRef combinedFiles(const m::Table& table, int column, const QStringList& fields,
                       const std::vector<Output>& outputs) {
    if (!comesFromListing(table)) {
        return {};
    }
    try {
        std::vector<TableRef> parts;
        for (const Row& file : readRows(table)) {
            parts.push_back(partFor(file, column, fields, outputs));
        }
        return parts.empty() ? nullptr : append(parts);
    } catch (const m::Error&) {
        // Row by row, the error is raised where it belongs: when the rows of that file are reached.
        return {};
    }
}

} // namespace millrace::plan
