#include "model/transforms/families.h"

/// Expanding a column of tables or records. The step names the fields that it knows, and so can refuse any other.
namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

/// The options of `check`, in the order of Nesting::Origin and then none.
const QStringList checks{"In each row", "In the type", "In the source", "None"};

/// Later steps use the names that an expansion gave, so they are kept for as long as the prefix is.
void recallNames(Values& values) {
    const QStringList inner = values["inner"].toStringList();
    const QStringList names = values["names"].toStringList();
    Values given;
    for (qsizetype at = 0; at < inner.size(); ++at) {
        given[inner[at]] = names.value(at, inner[at]);
    }
    const bool prefixed = names.value(0) == values["column"].toString() + '.' + inner.value(0);
    values["prefix"] = prefixed;
    values[prefixed ? "prefixedNames" : "plainNames"] = given;
}

void nameExpanded(Values& values, const Sample& sample) {
    const QString outer = values["column"].toString();
    const bool prefixed = values["prefix"].toBool();
    const Values given = values.value(prefixed ? "prefixedNames" : "plainNames").toMap();
    Sample result = sample;
    result.types.remove(outer);
    for (const QVariant& name : given) {
        result.types.insert(name.toString(), {});
    }
    QStringList names;
    for (const QString& inner : values["inner"].toStringList()) {
        names << given.value(inner, result.unusedName(prefixed ? outer + '.' + inner : inner)).toString();
        result.types.insert(names.back(), {});
    }
    values["names"] = names;
}

void suggestExpansion(Values& values, const Sample& sample) {
    const qsizetype ticked = values["inner"].toStringList().size();
    // Whoever picks from the columns of another query has no use for those that it gains.
    const bool picks =
        sample.inner.origin == Nesting::Origin::Merge && ticked > 0 && ticked < sample.inner.names.size();
    values["refusesNew"] = !sample.inner.names.isEmpty() && !picks;
    values["inner"] = sample.inner.names;
}

/// The fields that the step refuses start ticked, so that OK mends it.
void recallExpansion(Values& values, const Sample& sample) {
    recallNames(values);
    values["refusesNew"] = values["check"] != checks.last();
    if (values["refusesNew"].toBool()) {
        QStringList added = sample.inner.names;
        added.removeIf([known = values["known"].toStringList()](const QString& name) { return known.contains(name); });
        QStringList inner = values["inner"].toStringList() + added;
        inner.removeDuplicates();
        values["inner"] = inner;
    }
}

void deriveExpansion(Values& values, const Sample& sample) {
    nameExpanded(values, sample);
    QStringList known = values["known"].toStringList() + sample.inner.names + values["inner"].toStringList();
    known.removeDuplicates();
    values["known"] = known;
    if (!values["refusesNew"].toBool()) {
        values["check"] = checks.last();
    } else if (!sample.inner.names.isEmpty() || values["check"] == checks.last()) {
        values["check"] = checks.at(int(sample.inner.origin));
    }
}

Field advisoryFlag(const QString& name, const QString& label) {
    Field made = flag(name, label, "", "");
    made.advisory = true;
    return made;
}

/// `namesOf` is the function that lists what is inside one cell.
Transform expansion(const QString& kind, ColumnKind nested, const QString& noun, const QString& namesOf) {
    const auto expanding = [&](const QString& table, const QString& inner) {
        return "Table.Expand" + kind + "Column(" + table + ", $column, " + inner + "<<, $names|>>)";
    };
    const auto unlessNew = [&](const QString& found, const QString& result) {
        return "let added = List.RemoveItems(" + found + ", $known) in if List.IsEmpty(added) then " + result +
               " else error $column & \" has the new " + noun +
               " '\" & added{0} & \"'. Tick or untick it in this step's settings.\"";
    };
    const bool ofTables = nested == ColumnKind::Table;
    const QString inRow = "try " + namesOf + (ofTables ? "($[column])" : "($[column] ?? [])") + " otherwise {}";
    const QString inType =
        "Record.FieldNames(Type.RecordFields(Type.TableRow(Type.TableColumn(Value.Type($input), $column))))";
    const QString inSource = "List.Distinct(List.Combine(List.Transform(" +
                             QString(ofTables ? "List.RemoveNulls($input$[column])" : "$input$[column]") + ", " +
                             namesOf + ")))";
    const Field check =
        choice("check", {},
               {{checks[0], expanding("Table.SelectRows($input, each " + unlessNew(inRow, "true") + ')', "$inner")},
                {checks[1], expanding("$input", unlessNew(inType, "$inner"))},
                {checks[2], expanding("$input", unlessNew(inSource, "$inner"))},
                {checks[3], expanding("$input", "$inner")}})
            .startingAs(checks.last());
    return {.id = "expand" + kind,
            .title = "Expand " + kind.toLower() + "s…",
            .icon = "unfold-horizontal",
            .stepName = "Expanded $column",
            .hint = "Bring the columns inside a column into the table",
            .needs = Needs::Column,
            .columnKind = nested,
            .fields = {column({}), of(Kind::Columns, "inner", "Columns to expand"),
                       advisoryFlag("prefix", "Use the original column name as a prefix"),
                       advisoryFlag("refusesNew", "Give an error if a " + noun + " turns up that is not listed here"),
                       of(Kind::Names, "names").orBlank(), of(Kind::Names, "known"), check},
            .m = "$check",
            .suggest = suggestExpansion,
            .derive = deriveExpansion,
            .recall = recallExpansion};
}

} // namespace

std::vector<Transform> expandTransforms() {
    return {expansion("Table", ColumnKind::Table, "column", "Table.ColumnNames"),
            expansion("Record", ColumnKind::Record, "field", "Record.FieldNames")};
}

} // namespace millrace::transforms
