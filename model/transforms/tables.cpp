#include "model/transforms/families.h"
#include "model/transforms/literals.h"

namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

Transform unpivot(const QString& id, const QString& title, const QString& hint, const QString& function, Field which) {
    return {.id = id,
            .title = title,
            .icon = "table-rows-split",
            .stepName = QString(title).replace("Unpivot", "Unpivoted"),
            .hint = hint,
            .needs = Needs::Columns,
            .fields = {std::move(which), of(Kind::Name, "attribute", "Column for the names"),
                       of(Kind::Name, "value", "Column for the values")},
            .m = function + "($input, $columns, $attribute, $value)",
            .suggest = [](Values& values, const Sample& sample) {
                values["attribute"] = sample.unusedName("Attribute");
                values["value"] = sample.unusedName("Value");
            }};
}

Transform merge() {
    std::vector<Option> kinds;
    for (const QString kind : {"Left outer", "Right outer", "Full outer", "Inner", "Left anti", "Right anti"}) {
        kinds.push_back({kind, "JoinKind." + QString(kind).replace(" o", "O").replace(" a", "A")});
    }
    std::vector<Field> fields{
        columns("Columns of this query"),
        of(Kind::Query, "other", "Query to merge with"),
        of(Kind::Columns, "otherColumns", "Columns of the other query"),
        of(Kind::Name, "name"),
        choice("kind", "Join kind", std::move(kinds)),
        flag("fuzzy", "Use fuzzy matching",
             "Table.NestedJoin($input, $columns, $other, $otherColumns, $name<<, $kind|>>)",
             "Table.FuzzyNestedJoin($input, $columns, $other, $otherColumns, $name, $kind, " +
                 fuzzyRecord("$best$scores") + ')'),
        flag("best", "Keep only the best match", "", ", NumberOfMatches = 1").startingAs(true),
        flag("scores", "Add the similarity as a column", "", ", SimilarityColumnName = $scoreName"),
        of(Kind::Name, "scoreName").startingAs("Similarity")};
    std::ranges::move(fuzzyOptions(), std::back_inserter(fields));
    return {.id = "merge",
            .title = "Merge queries…",
            .icon = "merge",
            .stepName = "Merged queries",
            .hint = "Join another query to this one by matching columns",
            .fields = std::move(fields),
            .m = "$fuzzy",
            .derive = [](Values& values, const Sample& sample) {
                const qsizetype count = values["columns"].toStringList().size();
                if (count == 0 || count != values["otherColumns"].toStringList().size()) {
                    throw Failure("Select the same number of columns in both tables.");
                }
                if (values["name"].toString().isEmpty()) {
                    values["name"] = sample.unusedName(typedFor(values["other"].toString()).text);
                }
            }};
}

/// These have nothing to ask: a click in the grid gives their values.
std::vector<Transform> navigation() {
    const QString hint = "Go on with just what is selected";
    const Field row = integer("row", {}, 0);
    return {
        {.id = "drillCell",
         .title = "Drill down",
         .icon = "corner-down-right",
         .stepName = "Drill down",
         .hint = hint,
         .needs = Needs::Cell,
         .fields = {row, column({})},
         .m = "$input{$row}$[column]"},
        {.id = "drillItem",
         .title = "Drill down",
         .icon = "corner-down-right",
         .stepName = "Drill down",
         .hint = hint,
         .needs = Needs::Cell,
         .fields = {row},
         .m = "$input{$row}"},
        {.id = "drillColumn",
         .title = "Convert to list",
         .icon = "list",
         .stepName = "Drill down",
         .hint = "Go on with just the values of the selected column",
         .needs = Needs::Column,
         .fields = {column({})},
         .m = "$input$[column]"},
        {.id = "listToTable",
         .title = "List to table",
         .icon = "table-2",
         .stepName = "Converted to table",
         .hint = "Make a table of one column from a list",
         .needs = Needs::List,
         .m = "Table.FromList($input, Splitter.SplitByNothing(), null, null, ExtraValues.Error)"},
        {.id = "recordToTable",
         .title = "Record to table",
         .icon = "table-2",
         .stepName = "Converted to table",
         .hint = "Make a table of names and values from a record",
         .needs = Needs::Record,
         .m = "Record.ToTable($input)"},
        {.id = "valueToTable",
         .title = "Value to table",
         .icon = "table-2",
         .stepName = "Converted to table",
         .hint = "Make a table of one cell from a single value",
         .needs = Needs::Value,
         .m = "#table(1, {{$input}})"},
    };
}

} // namespace

std::vector<Transform> tableTransforms() {
    const Transform others = unpivot("unpivotOthers", "Unpivot other columns",
                                     "Turn the columns that are not selected into names and values",
                                     "Table.UnpivotOtherColumns", columns("Columns to keep").orBlank());
    // As in Power Query, it names the columns that stay, so that a new one in the source is unpivoted too.
    Transform selected =
        preset(others, "unpivot", "Unpivot columns", others.icon, [](Values& values, const Sample& sample) {
            QStringList kept = sample.columns;
            kept.removeIf([&](const QString& name) { return sample.selected.contains(name); });
            values["columns"] = kept;
        });
    selected.stepName = "Unpivoted columns";
    selected.hint = "Turn the selected columns, and any that the source gains, into names and values";
    const Transform append{.id = "append",
                           .title = "Append queries…",
                           .icon = "list-plus",
                           .stepName = "Appended query",
                           .hint = "Add the rows of other queries below these",
                           .fields = {rows("tables", "Queries to append", {of(Kind::Query, "table", "Query")})},
                           .m = "Table.Combine({$input, $tables*<<$table;, >>})"};
    std::vector<Transform> all{
        others,
        selected,
        unpivot("unpivotOnly", "Unpivot only selected columns", "Turn just the selected columns into names and values",
                "Table.Unpivot", columns("Columns to unpivot")),
        {.id = "transpose",
         .title = "Transpose",
         .icon = "flip-horizontal-2",
         .stepName = "Transposed table",
         .hint = "Turn rows into columns",
         .m = "Table.Transpose($input)"},
        merge(),
        preset(merge(), "mergeAsNew", "Merge queries as new…", "merge", {}),
        append,
        preset(append, "appendAsNew", "Append queries as new…", append.icon, {}),
    };
    std::ranges::move(navigation(), std::back_inserter(all));
    return all;
}

} // namespace millrace::transforms
