#include "model/transforms/families.h"
#include "model/transforms/literals.h"

namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

QVariantList::iterator findRow(QVariantList& rows, const QString& field, const QVariant& value) {
    return std::ranges::find(rows, value, [&](const QVariant& row) { return row.toMap().value(field); });
}

std::optional<Values> combineRemovals(Values earlier, const Values& later) {
    earlier["columns"] = earlier["columns"].toStringList() + later["columns"].toStringList();
    return earlier;
}

std::optional<Values> combineRenames(Values earlier, const Values& later) {
    QVariantList renames = earlier["renames"].toList();
    if (later["renames"].toList().size() != 1) {
        return std::nullopt;
    }
    Values rename = later["renames"].toList().front().toMap();
    if (const auto again = findRow(renames, "name", rename["column"]); again != renames.end()) {
        rename["column"] = again->toMap().value("column");
        renames.erase(again);
    }
    if (rename["column"] != rename["name"]) {
        renames << rename;
    }
    earlier["renames"] = renames;
    return renames.isEmpty() ? std::nullopt : std::optional(earlier);
}

/// Whether text reaches the second type only by way of the first: "45000" is a date only once it is a number.
bool buildsOn(const QString& first, const QString& second) {
    const auto is = [](ColumnKind wanted, const QString& label) {
        const QString name = std::ranges::find(dataTypes(), label, &DataType::label)->name;
        return name != "any" && isOfKind(wanted, name);
    };
    const bool loose = is(ColumnKind::Text, first) || is(ColumnKind::Text, second) || first == "Any" || second == "Any";
    const bool numbers = is(ColumnKind::Number, first) && is(ColumnKind::Number, second);
    return !loose && !numbers && first != second && (first != "Date" || second != "Date/Time");
}

/// Whoever asks for that means to round, which a lossless step would refuse.
bool rounds(const QString& first, const QString& second) {
    const QStringList narrowing = {dataTypeNamed("Percentage.Type").label, dataTypeNamed("number").label,
                                   dataTypeNamed("Currency.Type").label, dataTypeNamed("Int64.Type").label};
    return narrowing.contains(first) && narrowing.indexOf(second) > std::max<qsizetype>(narrowing.indexOf(first), 1);
}

/// A column's new type takes the place of its old one, so that text wrongly taken for numbers gets its zeros back.
std::optional<Values> combineTypeChanges(Values earlier, const Values& later) {
    if (!later["culture"].toString().isEmpty() && later["culture"] != earlier["culture"]) {
        return std::nullopt;
    }
    const bool lossless = earlier["lossless"].toBool();
    if (later["lossless"].toBool() && !lossless) {
        return std::nullopt;
    }
    QVariantList changes = earlier["changes"].toList();
    for (const QVariant& change : later["changes"].toList()) {
        const auto again = findRow(changes, "column", change.toMap().value("column"));
        if (again == changes.end()) {
            changes << change;
            continue;
        }
        const QString first = again->toMap().value("type").toString();
        const QString second = change.toMap().value("type").toString();
        if (buildsOn(first, second) || (lossless && rounds(first, second))) {
            return std::nullopt;
        }
        *again = change;
    }
    earlier["changes"] = changes;
    return earlier;
}

void addTypeChanges(std::vector<Transform>& all) {
    const Transform change{
        .id = "changeType",
        .title = "Using locale…",
        .icon = "globe",
        .stepName = "Changed column type",
        .hint = "Convert columns, reading numbers and dates as a language and region writes them",
        .needs = Needs::Columns,
        .fields = {rows("changes", "Columns", {column(), dataType()}), culture("Locale"),
                   flag("lossless", "Lossless: a value that would change is an error", "", " meta [Lossless = true]")},
        .m = "Table.TransformColumnTypes($input, " + listOf("changes", "{$column, $type}") +
             "$lossless<<, $culture|, [Culture = $culture]|>>)",
        .suggest =
            [](Values& values, const Sample& sample) {
                values["changes"] = rowsFor(sample.selected, {{"type", "Decimal number"}});
            },
        .combine = combineTypeChanges};
    all.push_back(change);
    for (const DataType& type : dataTypes()) {
        all.push_back(
            preset(change, "type:" + type.name, type.label, type.icon, [&type](Values& values, const Sample& sample) {
                values["changes"] = rowsFor(sample.selected, {{"type", type.label}});
            }));
        all.back().hint = "Change the type of the selected columns";
    }
    // The window finds its values, by reading the first rows as Get data would.
    all.push_back(preset(change, "detectTypes", "Detect data type", "scan-search", {}));
    all.back().hint =
        "Give the selected columns, or all that have text or no type, the type that their first rows show";
    all.back().needs = Needs::Table;
}

/// Only text can be replaced in part, and only by text.
void matchWholeUnlessText(Values& values, const Sample& sample) {
    const auto isText = [](const Typed& typed) { return typed.type == "text" || typed.type == "parameter"; };
    const bool inText = std::ranges::all_of(values["columns"].toStringList(),
                                            [&](const QString& name) { return sample.typeOfValues(name) == "text"; });
    const Typed old = typedFor(values["old"].toString());
    if (!inText || !isText(old) || old.text.isEmpty() || !isText(typedFor(values["new"].toString()))) {
        values["whole"] = true;
    }
}

/// Each selected column trades places with the one beside it.
Transform::Hook shifting(bool toRight) {
    return [toRight](Values& values, const Sample& sample) {
        QStringList order = sample.columns;
        for (qsizetype step = 1; step < order.size(); ++step) {
            const qsizetype from = toRight ? order.size() - 1 - step : step;
            const qsizetype to = toRight ? from + 1 : from - 1;
            if (sample.selected.contains(order[from]) && !sample.selected.contains(order[to])) {
                order.swapItemsAt(from, to);
            }
        }
        values["order"] = rowsFor(order);
    };
}

void checkRenames(Values& values, const Sample& sample) {
    Sample left = sample;
    for (const QVariant& rename : values["renames"].toList()) {
        left.types.remove(rename.toMap().value("column").toString());
    }
    for (const QVariant& rename : values["renames"].toList()) {
        const QString name = rename.toMap().value("name").toString();
        left.checkUnused(name);
        left.types.insert(name, {});
    }
}

} // namespace

std::vector<Transform> columnTransforms() {
    const Transform choose{.id = "chooseColumns",
                           .title = "Choose columns…",
                           .icon = "columns-3",
                           .stepName = "Choose columns",
                           .hint = "Keep only some columns",
                           .fields = {columns("Columns to keep")},
                           .m = "Table.SelectColumns($input, $columns)"};
    std::vector<Transform> all{
        choose,
        preset(choose, "removeOtherColumns", "Remove other columns", "columns-2", {}),
        {.id = "removeColumns",
         .title = "Remove columns",
         .icon = "trash-2",
         .stepName = "Removed columns",
         .hint = "Remove the selected columns",
         .needs = Needs::Columns,
         .fields = {columns("Columns to remove")},
         .m = "Table.RemoveColumns($input, $columns)",
         .combine = combineRemovals},
        {.id = "renameColumns",
         .title = "Rename column",
         .icon = "pencil",
         .stepName = "Renamed columns",
         .hint = "Give columns other names",
         .needs = Needs::Column,
         .fields = {rows("renames", "Columns", {column(), of(Kind::Name, "name", "New name")})},
         .m = "Table.RenameColumns($input, " + listOf("renames", "{$column, $name}") + ')',
         .derive = checkRenames,
         .combine = combineRenames},
        {.id = "reorderColumns",
         .title = "Move to the beginning",
         .icon = "arrow-left-to-line",
         .stepName = "Reordered columns",
         .hint = "Put the columns in another order",
         .needs = Needs::Columns,
         .fields = {rows("order", "Order", {column()})},
         .m = "Table.ReorderColumns($input, {$order*<<$column;, >>})",
         .combine =
             [](Values earlier, const Values& later) {
                 earlier["order"] = later["order"]; // It lists every column.
                 return std::optional(earlier);
             }},
        {.id = "duplicateColumn",
         .title = "Duplicate column",
         .icon = "copy",
         .stepName = "Duplicated column",
         .hint = "Add a copy of a column",
         .needs = Needs::Column,
         .fields = {column(), newName()},
         .m = "Table.DuplicateColumn($input, $column, $name)",
         .suggest =
             [](Values& values, const Sample& sample) {
                 values["name"] = sample.unusedName(values["column"].toString() + " - Copy");
             }},
        {.id = "replaceValues",
         .title = "Replace values…",
         .icon = "replace",
         .stepName = "Replaced value",
         .hint = "Replace one value with another in the selected columns",
         .needs = Needs::Columns,
         .fields = {literal("old", "Value to find"), literal("new", "Replace with"),
                    flag("whole", "Match the entire cell", "Replacer.ReplaceText", "Replacer.ReplaceValue"), columns()},
         .m = "Table.ReplaceValue($input, $old, $new, $whole, $columns)",
         .derive = matchWholeUnlessText},
        {.id = "replaceErrors",
         .title = "Replace errors…",
         .icon = "circle-alert",
         .stepName = "Replaced errors",
         .hint = "Put a value in the place of errors",
         .needs = Needs::Columns,
         .fields = {rows("replacements", "Columns", {column(), literal("value", "Value")})},
         .m = "Table.ReplaceErrorValues($input, " + listOf("replacements", "{$column, $value}") + ')',
         .suggest =
             [](Values& values, const Sample& sample) {
                 values["replacements"] = rowsFor(sample.selected, {{"value", "null"}});
             }},
        {.id = "fillDown",
         .title = "Fill down",
         .icon = "arrow-down-to-line",
         .stepName = "Filled down",
         .hint = "Copy each value into the null cells below it",
         .needs = Needs::Columns,
         .fields = {columns()},
         .m = "Table.FillDown($input, $columns)"},
        {.id = "markAsKey",
         .title = "Mark as key",
         .icon = "key-round",
         .stepName = "Marked key columns",
         .hint = "Declare that the selected columns tell one row from another",
         .needs = Needs::Columns,
         .fields = {columns()},
         .m = "Table.AddKey($input, $columns, false)"},
        {.id = "fillUp",
         .title = "Fill up",
         .icon = "arrow-up-to-line",
         .stepName = "Filled up",
         .hint = "Copy each value into the null cells above it",
         .needs = Needs::Columns,
         .fields = {columns()},
         .m = "Table.FillUp($input, $columns)"},
        {.id = "expandList",
         .title = "Expand to new rows",
         .icon = "unfold-vertical",
         .stepName = "Expanded $column",
         .hint = "Give each item of a list its own row",
         .needs = Needs::Column,
         .columnKind = ColumnKind::List,
         .fields = {column()},
         .m = "Table.ExpandListColumn($input, $column)"},
        {.id = "extractValues",
         .title = "Extract values…",
         .icon = "list",
         .stepName = "Extracted values",
         .hint = "Join the items of each list into one text",
         .needs = Needs::Column,
         .columnKind = ColumnKind::List,
         .fields = {column(), of(Kind::Delimiter, "delimiter", "Delimiter").orBlank().startingAs(",")},
         .m = "Table.TransformColumns($input, {$column, each Text.Combine(List.Transform(_, Text.From), $delimiter), "
              "type "
              "text})"},
    };
    all[0].suggest = [](Values& values, const Sample& sample) { values["columns"] = sample.columns; };
    all[1].stepName = "Removed other columns";
    all[1].hint = "Keep only the selected columns";
    all[1].needs = Needs::Columns;

    const auto moving = [](bool toEnd) {
        return [toEnd](Values& values, const Sample& sample) {
            QStringList order = sample.columns;
            std::ranges::stable_partition(order,
                                          [&](const QString& name) { return sample.selected.contains(name) != toEnd; });
            values["order"] = rowsFor(order);
        };
    };
    Transform& reorder = *std::ranges::find(all, "reorderColumns", &Transform::id);
    reorder.suggest = moving(false);
    all.insert(all.end(), {preset(reorder, "moveToEnd", "Move to the end", "arrow-right-to-line", moving(true)),
                           preset(reorder, "moveLeft", "Move left", "arrow-left", shifting(false)),
                           preset(reorder, "moveRight", "Move right", "arrow-right", shifting(true))});
    addTypeChanges(all);
    return all;
}

} // namespace millrace::transforms
