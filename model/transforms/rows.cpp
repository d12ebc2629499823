#include "model/transforms/families.h"

namespace millrace::transforms {
namespace {

using namespace field;

/// A later column breaks the ties of the earlier ones.
std::optional<Values> combineSorts(Values earlier, const Values& later) {
    QVariantList keys = earlier["keys"].toList();
    for (const QVariant& key : later["keys"].toList()) {
        const auto columnOf = [](const QVariant& row) { return row.toMap().value("column"); };
        if (const auto again = std::ranges::find(keys, columnOf(key), columnOf); again != keys.end()) {
            *again = key;
        } else {
            keys << key;
        }
    }
    earlier["keys"] = keys;
    return earlier;
}

Transform::Hook sortSelected(const QString& order) {
    return [order](Values& values, const Sample& sample) {
        values["keys"] =
            rowsFor(sample.selected.isEmpty() ? sample.columns.mid(0, 1) : sample.selected, {{"order", order}});
    };
}

Transform counted(const QString& id, const QString& title, const QString& icon, const QString& stepName,
                  const QString& function) {
    return {.id = id,
            .title = title + "…",
            .icon = icon,
            .stepName = stepName,
            .hint = title + " of the table",
            .fields = {integer("count", "Number of rows", 1)},
            .m = function + "($input, $count)"};
}

/// Works on the selected columns, or on all of them if none is selected.
Transform bySelectedColumns(const QString& id, const QString& title, const QString& icon, const QString& stepName,
                            const QString& m) {
    return {.id = id,
            .title = title,
            .icon = icon,
            .stepName = stepName,
            .hint = "Goes by the selected columns, or by all if none is selected",
            .fields = {columns().orBlank()},
            .m = m};
}

} // namespace

std::vector<Transform> rowTransforms() {
    const QString isBlank = R"(List.IsEmpty(List.RemoveMatchingItems(Record.FieldValues(_), {"", null})))";
    const QString clauses = "$clauses*<<<<|(>>$test<<|)>>; $join >>";
    // A list of ticked values is in parentheses.
    const Field plain = flag("plain", {}, '(' + clauses + ')', clauses).startingAs(true);
    const Transform sort{
        .id = "sort",
        .title = "Sort…",
        .icon = "arrow-down-up",
        .stepName = "Sorted rows",
        .hint = "Order the rows by one or more columns",
        .fields = {rows("keys", "Sort by",
                        {column(), choice("order", "Order",
                                          {{"Ascending", "Order.Ascending"}, {"Descending", "Order.Descending"}})})},
        .m = "Table.Sort($input, " + listOf("keys", "<<{$column, $order}|$column>>") + ')',
        .suggest = sortSelected("Ascending")};
    std::vector<Transform> all{
        {.id = "filterRows",
         .title = "Filter rows…",
         .icon = "funnel",
         .stepName = "Filtered rows",
         .hint = "Keep the rows that meet conditions",
         .fields = {rows("clauses", "Keep rows where", condition()),
                    choice("join", "A row has to meet", {{"All conditions", "and"}, {"Any condition", "or"}}), plain},
         .m = "Table.SelectRows($input, each $plain)",
         .suggest = [](Values& values, const Sample& sample) { values["clauses"] = rowsFor({sample.firstColumn()}); }},
        sort,
        counted("keepTop", "Keep top rows", "panel-top", "Kept top rows", "Table.FirstN"),
        counted("keepBottom", "Keep bottom rows", "panel-bottom", "Kept bottom rows", "Table.LastN"),
        counted("removeTop", "Remove top rows", "panel-top-dashed", "Removed top rows",
                "<<Table.Skip|Table.RemoveFirstN>>"),
        counted("removeBottom", "Remove bottom rows", "panel-bottom-dashed", "Removed bottom rows",
                "Table.RemoveLastN"),
        {.id = "keepRange",
         .title = "Keep a range of rows…",
         .icon = "rows-3",
         .stepName = "Kept range of rows",
         .hint = "Skip some rows and keep the next ones",
         .fields = {integer("skip", "Rows to skip", 0), integer("count", "Number of rows", 1)},
         .m = "Table.Range($input, $skip, $count)"},
        {.id = "removeAlternate",
         .title = "Remove alternate rows…",
         .icon = "rows-4",
         .stepName = "Removed alternate rows",
         .hint = "Remove some rows and keep the next ones, over and over",
         .fields = {integer("offset", "Rows to keep at the top", 0), integer("skip", "Rows to remove each time", 1),
                    integer("take", "Rows to keep each time", 1)},
         .m = "Table.AlternateRows($input, $offset, $skip, $take)"},
        {.id = "keepExtreme",
         .title = "Keep latest or earliest…",
         .icon = "calendar-range",
         .stepName = "Filtered rows",
         .hint = "Keep the rows that have the last or the first date of a column",
         .needs = Needs::Column,
         .columnKind = ColumnKind::Date,
         .fields = {column(),
                    choice("test", "Keep rows where it",
                           {{"is latest", "let latest = List.Max($input$[column]) in each $[column] = latest"},
                            {"is not latest", "let latest = List.Max($input$[column]) in each $[column] <> latest"},
                            {"is earliest", "let earliest = List.Min($input$[column]) in each $[column] = earliest"},
                            {"is not earliest",
                             "let earliest = List.Min($input$[column]) in each $[column] <> earliest"}})},
         .m = "Table.SelectRows($input, $test)"},
        {.id = "keepBlank",
         .title = "Keep blank rows",
         .icon = "square-dashed",
         .stepName = "Kept blank rows",
         .hint = "Keep the rows that have only nulls and empty text",
         .m = "Table.SelectRows($input, each " + isBlank + ')'},
        {.id = "removeBlank",
         .title = "Remove blank rows",
         .icon = "square-dashed",
         .stepName = "Removed blank rows",
         .hint = "Remove the rows that have only nulls and empty text",
         .m = "Table.SelectRows($input, each not " + isBlank + ')'},
        bySelectedColumns("keepDuplicates", "Keep duplicates", "copy-check", "Kept duplicates",
                          "let columnNames = <<$columns|Table.ColumnNames($input)>>, "
                          "addCount = Table.Group($input, columnNames, {{$counter, Table.RowCount, type number}}), "
                          "selectDuplicates = Table.SelectRows(addCount, each $[counter] > 1), "
                          "removeCount = Table.RemoveColumns(selectDuplicates, $counter) "
                          "in Table.Join($input, columnNames, removeCount, columnNames, JoinKind.Inner)"),
        bySelectedColumns("removeDuplicates", "Remove duplicates", "copy-x", "Removed duplicates",
                          "Table.Distinct($input<<, $columns|>>)"),
        bySelectedColumns("keepErrors", "Keep errors", "circle-alert", "Kept errors",
                          "Table.SelectRowsWithErrors($input<<, $columns|>>)"),
        bySelectedColumns("removeErrors", "Remove errors", "circle-x", "Removed errors",
                          "Table.RemoveRowsWithErrors($input<<, $columns|>>)"),
        {.id = "promoteHeaders",
         .title = "Use first row as headers",
         .icon = "panel-top",
         .stepName = "Promoted headers",
         .hint = "Name the columns after the first row",
         .fields = {culture()},
         .m = "Table.PromoteHeaders($input<<, [PromoteAllScalars = true<<, Culture = $culture|>>]|>>)"},
        {.id = "demoteHeaders",
         .title = "Use headers as first row",
         .icon = "panel-top-open",
         .stepName = "Demoted headers",
         .hint = "Turn the column names into a row",
         .m = "Table.DemoteHeaders($input)"},
        {.id = "reverseRows",
         .title = "Reverse rows",
         .icon = "arrow-up-down",
         .stepName = "Reversed rows",
         .hint = "Put the last row first",
         .m = "Table.ReverseRows($input)"},
    };
    Transform& duplicates = *std::ranges::find(all, "keepDuplicates", &Transform::id);
    duplicates.fields.push_back(of(Field::Kind::Name, "counter").startingAs("Count"));
    duplicates.derive = [](Values& values, const Sample& sample) { values["counter"] = sample.unusedName("Count"); };

    for (const QString order : {"Ascending", "Descending"}) {
        all.push_back(preset(sort, "sort" + order, "Sort " + order.toLower(),
                             order == "Ascending" ? "arrow-down-a-z" : "arrow-down-z-a", sortSelected(order)));
        all.back().needs = Needs::Columns;
        all.back().combine = combineSorts;
    }
    return all;
}

} // namespace millrace::transforms
