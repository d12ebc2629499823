/// The transforms that bring rows together: grouping, pivoting, clustering, and aggregating nested tables.

#include "model/failure.h"
#include "model/transforms/families.h"

namespace millrace::transforms {
namespace {

using namespace field;
using Kind = Field::Kind;

QString aggregateName(const QString& operation, const QString& column) {
    static const QHash<QString, QString> ofRows{
        {"Count rows", "Count"}, {"Count distinct rows", "Distinct rows"}, {"All rows", "Rows"}};
    return ofRows.value(operation, operation.startsWith("Count") ? "Distinct " + column : operation + " of " + column);
}

/// Money before other numbers, and whole numbers last, since those are often keys. Empty if there is no number.
QString likeliestAmount(const QStringList& columns, const std::function<QString(const QString&)>& typeOf) {
    for (const QString type : {"Currency.Type", "number", "Int64.Type"}) {
        if (const auto found = std::ranges::find(columns, type, typeOf); found != columns.end()) {
            return *found;
        }
    }
    return {};
}

QString likeliestAmount(const Sample& sample, const QStringList& keys) {
    QStringList others = sample.columns;
    others.removeIf([&](const QString& name) { return keys.contains(name); });
    const QString amount = likeliestAmount(others, [&](const QString& name) { return sample.typeOfValues(name); });
    return amount.isEmpty() ? others.value(others.size() - 1) : amount;
}

/// Gives each aggregate a name that is not among `names`, and says whether it sums money.
void completeAggregates(Values& values, QStringList names, const QString& columnField,
                        const std::function<QString(const QString&)>& typeOf) {
    QVariantList aggregates = values["aggregates"].toList();
    for (QVariant& aggregate : aggregates) {
        Values row = aggregate.toMap();
        const QString column = row[columnField].toString();
        const QString operation = row.value("operation", "Count rows").toString();
        checkSummable(operation, column, typeOf(column));
        if (row["name"].toString().isEmpty()) {
            row["name"] = aggregateName(operation, column);
        }
        if (names.contains(row["name"].toString())) {
            throw Failure(QString("Two columns would be named “%1”.").arg(row["name"].toString()));
        }
        names << row["name"].toString();
        row["type"] = dataTypeNamed(typeOf(column)).m(true);
        row["exact"] = row["exact"].toBool() || typeOf(column) == "Currency.Type";
        aggregate = row;
    }
    values["aggregates"] = aggregates;
}

/// The function that sums a list.
Field exactSum() {
    return flag("exact", {}, "List.Sum", "each List.Sum(_, Precision.Decimal)");
}

Transform groupBy() {
    const auto over = [](const QString& label, const QString& function, const QString& type) {
        return Option{label, "each " + function + "($[column])" + type};
    };
    const QString number = "<<, type nullable number|, $*|>>";
    const QString whole = "<<, Int64.Type|, $*|>>";
    const QString own = "<<, $type|>>";
    const Field operation = choice("operation", "Operation",
                                   {{"Count rows", "<<each Table.RowCount(_)|Table.RowCount>>" + whole},
                                    {"Sum", "$exact"},
                                    over("Average", "List.Average", number),
                                    over("Median", "List.Median", number),
                                    over("Min", "List.Min", own),
                                    over("Max", "List.Max", own),
                                    {"Count distinct values", "each List.Count(List.Distinct($[column]))" + whole},
                                    {"Count distinct rows", "each Table.RowCount(Table.Distinct(_))" + whole},
                                    {"All rows", "each _<<, type table|, $*|>>"}});
    const Field exact =
        flag("exact", {}, "each List.Sum($[column])" + number, "each List.Sum($[column], Precision.Decimal)" + own);
    const QString arguments = "($input, $columns, " + listOf("aggregates", "{$name, $operation}");
    std::vector<Field> fields{
        columns("Group by").orBlank(),
        rows("aggregates", "Aggregations",
             {operation, column(), newName().orBlank(), of(Kind::Formula, "type").orBlank(), exact}),
        flag("fuzzy", "Use fuzzy grouping", "Table.Group" + arguments + ')',
             "Table.FuzzyGroup" + arguments + ", " + fuzzyRecord() + ')')};
    std::ranges::move(fuzzyOptions(), std::back_inserter(fields));
    return {.id = "groupBy",
            .title = "Group by…",
            .icon = "group",
            .stepName = "Grouped rows",
            .hint = "Summarise the rows that have the same values in some columns",
            .fields = std::move(fields),
            .m = "$fuzzy",
            .suggest =
                [](Values& values, const Sample& sample) {
                    values["aggregates"] = rowsFor({likeliestAmount(sample, sample.selected)});
                },
            .derive =
                [](Values& values, const Sample& sample) {
                    completeAggregates(values, values["columns"].toStringList(), "column",
                                       [&](const QString& name) { return sample.typeOf(name); });
                }};
}

Transform aggregateTables() {
    const Field operation = choice("operation", "Operation",
                                   {{"Sum", "$exact"},
                                    {"Average", "List.Average"},
                                    {"Median", "List.Median"},
                                    {"Min", "List.Min"},
                                    {"Max", "List.Max"},
                                    {"Count rows", "List.Count"},
                                    {"Count distinct values", "each List.Count(List.Distinct(_))"}});
    return {
        .id = "aggregateTable",
        .title = "Aggregate tables…",
        .icon = "sigma",
        .stepName = "Aggregated $column",
        .hint = "Put figures of the tables inside a column in its place, so that each row stays one row",
        .needs = Needs::Column,
        .columnKind = ColumnKind::Table,
        .fields = {column({}), rows("aggregates", "Aggregations",
                                    {operation, of(Kind::Column, "inner", "Column"), newName().orBlank(), exactSum()})},
        .m = "Table.AggregateTableColumn($input, $column, {$aggregates*<<{$inner, $operation, $name};, >>})",
        .suggest =
            [](Values& values, const Sample& sample) {
                const Nesting& inner = sample.inner;
                const QString amount =
                    likeliestAmount(inner.names, [&](const QString& name) { return inner.types.value(name); });
                values["aggregates"] =
                    QVariantList{Values{{"operation", amount.isEmpty() ? "Count rows" : "Sum"},
                                        {"inner", amount.isEmpty() ? inner.names.value(0) : amount}}};
            },
        .derive =
            [](Values& values, const Sample& sample) {
                QStringList others = sample.columns;
                others.removeAll(values["column"].toString());
                completeAggregates(values, others, "inner",
                                   [&](const QString& name) { return sample.inner.types.value(name, "any"); });
            }};
}

Transform pivot() {
    const QString input = inputAsText;
    std::vector<Option> functions{{"Sum", ", $exact"},         {"Count", ", List.Count"}, {"Average", ", List.Average"},
                                  {"Median", ", List.Median"}, {"Min", ", List.Min"},     {"Max", ", List.Max"},
                                  {"Don't aggregate", ""}};
    return {.id = "pivot",
            .title = "Pivot column…",
            .icon = "table-columns-split",
            .stepName = "Pivoted column",
            .hint = "Make a column of each value of a column",
            .needs = Needs::Column,
            .columnKind = ColumnKind::Ordered,
            .fields = {column("Names of the new columns"), of(Kind::Column, "values", "Values"),
                       choice("function", "Aggregate the values by", std::move(functions)), exactSum(),
                       convertedColumns(), culture()},
            .m = "Table.Pivot(" + input + ", List.Distinct(" + input + "$[column]), $column, $values$function)",
            .suggest =
                [](Values& values, const Sample& sample) {
                    if (!sample.types.contains(values["values"].toString()) || values["values"] == values["column"]) {
                        values["values"] = likeliestAmount(sample, {values["column"].toString()});
                    }
                    values["function"] = isOfKind(ColumnKind::Number, sample.typeOfValues(values["values"].toString()))
                                             ? "Sum"
                                             : "Count";
                },
            .derive =
                [](Values& values, const Sample& sample) {
                    const QString amount = values["values"].toString();
                    checkSummable(values["function"].toString(), amount, sample.typeOfValues(amount));
                    values["exact"] = values["exact"].toBool() || sample.areMoney({amount});
                    convertToText("column")(values, sample);
                }};
}

Transform cluster() {
    std::vector<Field> fields{column(), newName()};
    std::ranges::move(fuzzyOptions(), std::back_inserter(fields));
    fields.push_back(flag("scores", "Add the similarity as a column", "", ", SimilarityColumnName = $scoreName"));
    fields.push_back(of(Kind::Name, "scoreName"));
    return {.id = "cluster",
            .title = "Cluster values…",
            .icon = "boxes",
            .stepName = "Clustered values",
            .hint = "Add a column with one spelling, the commonest, for texts that are alike",
            .needs = Needs::Column,
            .columnKind = ColumnKind::Text,
            .fields = std::move(fields),
            .m = "Table.AddFuzzyClusterColumn($input, $column, $name, " + fuzzyRecord("$scores") + ')',
            .suggest = [](Values& values, const Sample& sample) {
                values["name"] = sample.unusedName(values["column"].toString() + " cluster");
                values["scoreName"] = sample.unusedName("Similarity");
            }};
}

} // namespace

void checkSummable(const QString& operation, const QString& column, const QString& type) {
    if ((operation == "Sum" || operation == "Average") && (type == "text" || type == "logical")) {
        throw Failure(QString("“%1” holds no numbers. Choose another column, or change its type first.").arg(column));
    }
}

std::vector<Transform> groupTransforms() {
    return {groupBy(), aggregateTables(), pivot(), cluster()};
}

} // namespace millrace::transforms
