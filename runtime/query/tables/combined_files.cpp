#include "runtime/query/tables/lineage.h"
#include "runtime/query/tables/operations.h"
#include "runtime/query/tables/planned_table.h"
#include "runtime/query/tables/rows.h"
#include "runtime/values/context/context.h"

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

struct FileColumns {
    QString file;
    QStringList names;
};

void warnOfUnlikeFiles(const std::vector<FileColumns>& files) {
    for (const auto& [file, names] : files) {
        const FileColumns& first = files.front();
        if (std::ranges::none_of(names, [&](const QString& name) { return first.names.contains(name); })) {
            m::warn(QString("The file '%1' has the columns %2, where '%3' has %4. Its delimiter or its header may be "
                            "another.")
                        .arg(file, names.join(", "), first.file, first.names.join(", ")));
            return;
        }
    }
}

TableRef partFor(const Row& file, int nameColumn, int column, const QStringList& fields, std::vector<Output> outputs,
                 std::vector<FileColumns>& found) {
    // A file without rows still gives one, of nulls.
    bool empty = true;
    const auto [content, origin] = traceToFile([&] {
        const m::Value& value = file[column].get();
        empty = value.isNull() || !hasRows(value.table());
        return value.isNull() ? makeTable(Schema(), std::vector<Row>()) : &value.table();
    });
    const TableRef rows = empty ? makeTable(Schema(), std::vector<Row>(1)) : content;
    if (!empty && rows->width() > 0) {
        const m::Lazy& name = file[nameColumn];
        found.push_back(
            {name.error() || !name.get().is(m::Kind::Text) ? QString() : name.get().text(), rows->names()->list()});
    }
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
    std::vector<TableRef> parts;
    std::vector<FileColumns> found;
    const int nameColumn = std::max({table.names()->find("Name"), table.names()->find("Source.Name"), 0});
    try {
        for (const Row& file : readRows(table)) {
            parts.push_back(partFor(file, nameColumn, column, fields, outputs, found));
        }
    } catch (const m::Error&) {
        // Row by row, the error is raised where it belongs: when the rows of that file are reached.
        return {};
    }
    // Where the columns come from the files, the result would have none of them, and still replace a table.
    if (parts.empty() && fields.isEmpty()) {
        throw m::Error("DataSource.NotFound",
                       "There is no file to combine: none in the folder is kept, or none of them has any rows.");
    }
    if (parts.empty()) {
        m::warn("There is no file to combine, so the result has no rows.");
    }
    warnOfUnlikeFiles(found);
    return parts.empty() ? nullptr : append(parts);
}

} // namespace millrace::plan
