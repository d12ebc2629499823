#include "runtime/languages/kql/columns.h"
#include "runtime/query/plan/nodes.h"

namespace millrace::kql {
namespace {

using Visible = Context::Visible;

/// For project-away, project-keep and project-reorder.
m::TableRef chosen(const Operator& step, const m::Table& table) {
    const QStringList& all = table.names()->list();
    QStringList named;
    for (const Item& item : step.items) {
        const QString& pattern = item.value->as<Name>()->text;
        named << (pattern.contains('*')
                      ? matching(pattern, all)
                      : QStringList(all[at(*item.value, [&] { return positionOf(table, pattern); })]));
    }
    QStringList kept = step.name == "project-reorder" ? named + all : all;
    kept.removeDuplicates();
    kept.removeIf(
        [&](const QString& name) { return step.name == (named.contains(name) ? "project-away" : "project-keep"); });
    Columns columns;
    for (const QString& name : kept) {
        columns.push_back({name, cellOf(table, table.position(name))});
    }
    return project(table, columns);
}

m::TableRef renamed(const Operator& step, const m::Table& table) {
    Columns columns = columnsOf(table);
    for (const Item& item : step.items) {
        const auto* old = item.value->as<Name>();
        if (!old || item.names.size() != 1) {
            throw QueryError("project-rename takes NewName = OldName.", item.value->at);
        }
        columns[at(*item.value, [&] { return positionOf(table, old->text); })].name = item.names[0];
    }
    return project(table, columns);
}

m::TableRef schemaOf(const m::Table& table) {
    static const QStringList systemTypes = {
        "System.SByte",  "System.Int32",  "System.Int64",    "System.Data.SqlTypes.SqlDecimal",
        "System.Double", "System.String", "System.DateTime", "System.TimeSpan",
        "System.Object"};
    std::vector<m::Row> rows;
    for (const auto& [name, term] : columnsOf(table)) {
        rows.push_back({name, m::Value(rows.size()), systemTypes[int(term.type)], nameOf(term.type)});
    }
    return tableOf({{"ColumnName", Type::String},
                    {"ColumnOrdinal", Type::Int},
                    {"DataType", Type::String},
                    {"ColumnType", Type::String}},
                   rows);
}

} // namespace

Tabular Compiler::apply(const Operator& step, const Scope& scope) {
    const QString& op = step.name;
    if (op == "union") {
        return united(step, scope);
    }
    if (op == "print") {
        const Tabular row{oneRow()};
        return {project(*row.table, computed(step.items, row, scope, "print_"))};
    }
    if (!step.input) {
        return {op == "range"       ? range(step, scope)
                : op == "datatable" ? dataTable(step, scope)
                                    : catalog_.runCommand(step)};
    }
    Tabular input = tabular(*step.input, scope);
    const m::Table& table = *input.table;
    if (op == "join" || op == "lookup") {
        return joined(step, input, scope);
    }
    input.ordered = input.ordered || op == "serialize";
    m::TableRef result;
    if (op == "where") {
        const Term test = scalar(*step.arguments[0], {scope, &input, Visible::Cells});
        if (!coerced(test, Type::Bool)) {
            throw Failure("where needs a test that gives a bool, and this gives a " + nameOf(test.type) + ".");
        }
        result = plan::filter(table, cast(test, Type::Bool).scalar);
    } else if (op == "project") {
        result = project(table, computed(step.items, input, scope));
    } else if (op == "extend" || op == "serialize") {
        result = extended(step, input, scope);
    } else if (op.startsWith("project-")) {
        result = op == "project-rename" ? renamed(step, table) : chosen(step, table);
    } else if (op == "sort" || op == "top" || op == "take") {
        result = sorted(step, input, scope);
    } else if (op == "getschema") {
        return {schemaOf(table)};
    } else if (op == "render") {
        throw Failure("render must be the last operator of a query.");
    } else {
        result = summarized(step, input, scope);
    }
    return {checked(result), input.ordered || op == "sort" || op == "top", input.size + 1};
}

Columns Compiler::computed(const std::vector<Item>& items, const Tabular& input, const Scope& scope,
                           const QString& stem) {
    Columns columns;
    for (const Item& item : items) {
        if (item.names.size() > 1) {
            throw QueryError("This gives one column, so it takes one name.", item.value->at);
        }
        const Term term = scalar(*item.value, {scope, &input, Visible::Cells, &columns});
        const QStringList taken = namesOf(columns);
        const QString inherited = inheritedName(*item.value);
        const bool isColumn = input.table->width() > 0 && !inherited.isEmpty();
        columns.push_back({!item.names.isEmpty() ? item.names[0]
                           : isColumn            ? freeName(inherited, taken)
                           : stem == "Column"    ? generatedName(taken + input.table->names()->list())
                                                 : stem + QString::number(columns.size()),
                           term});
    }
    return columns;
}

m::TableRef Compiler::extended(const Operator& step, const Tabular& input, const Scope& scope) {
    Columns columns = columnsOf(*input.table);
    for (const Named& added : computed(step.items, input, scope)) {
        const auto old = std::ranges::find(columns, added.name, &Named::name);
        (old == columns.end() ? columns.emplace_back() : *old) = added;
    }
    return project(*input.table, columns);
}

m::TableRef Compiler::sorted(const Operator& step, const Tabular& input, const Scope& scope) {
    std::vector<plan::SortKey> keys;
    for (const Item& key : step.keys) {
        const Term term = scalar(*key.value, {scope, &input, Visible::Cells});
        at(*key.value, [&] { return ordered(term); });
        // A plan's least values are null and then NaN.
        if (key.nullsFirst == key.descending) {
            const Term rank = sql(Type::Long, "({0} IS NULL)::INTEGER + {1}::INTEGER", {term, isMissing(term)});
            keys.push_back({rank.scalar, key.nullsFirst});
        }
        keys.push_back({term.scalar, key.descending});
    }
    const m::TableRef rows = keys.empty() ? input.table : checked(plan::sort(*input.table, keys));
    return step.arguments.empty()
               ? rows
               : plan::slice(*rows, 0, countOf(scalar(*step.arguments[0], {scope}), "The number of rows"));
}

} // namespace millrace::kql
