/// One figure of many values: down a column, or across the selected columns of each row.

#include "model/transforms/families.h"

namespace millrace::transforms {
namespace {

using namespace field;

struct Statistic {
    QString id;
    QString title;
    QString m;    ///< With `%` for the list of values.
    QString type; ///< Of the result.
    ColumnKind columnKind = ColumnKind::Number;
};

const std::vector<Statistic>& statistics() {
    static const std::vector<Statistic> all{
        {"sum", "Sum", "$exact", "number"},
        {"minimum", "Minimum", "List.Min(%)", "any", ColumnKind::Ordered},
        {"maximum", "Maximum", "List.Max(%)", "any", ColumnKind::Ordered},
        {"median", "Median", "List.Median(%)", "number"},
        {"average", "Average", "List.Average(%)", "number"},
        {"deviation", "Standard deviation", "List.StandardDeviation(%)", "number"},
        {"countValues", "Count values", "List.NonNullCount(%)", "Int64.Type", ColumnKind::All},
        {"countDistinct", "Count distinct values", "List.NonNullCount(List.Distinct(%))", "Int64.Type",
         ColumnKind::All}};
    return all;
}

Field exactSum(const QString& list) {
    return flag("exact", {}, "List.Sum(" + list + ')', "List.Sum(" + list + ", Precision.Decimal)");
}

Transform ofColumn(const Statistic& statistic) {
    const QString list = "$input$[column]";
    return {.id = statistic.id,
            .title = statistic.title,
            .icon = "sigma",
            .stepName = "Calculated " + statistic.title.toLower(),
            .hint = "Go on with this one figure of the selected column",
            .needs = Needs::Column,
            .columnKind = statistic.columnKind,
            .fields = {column(), exactSum(list)},
            .m = QString(statistic.m).replace('%', list),
            .derive = [](Values& values, const Sample& sample) {
                values["exact"] = sample.areMoney({values["column"].toString()});
            }};
}

Transform ofEachRow(const Statistic& statistic) {
    const QString list = "{$columns*<<$[_];, >>}";
    const auto derive = [statistic](Values& values, const Sample& sample) {
        QStringList types = values["columns"].toStringList();
        const bool isMoney = sample.areMoney(types);
        std::ranges::transform(types, types.begin(), [&](const QString& name) { return sample.typeOf(name); });
        types.removeDuplicates();
        const bool keepsType = types.size() == 1 && (statistic.type == "any" || (isMoney && statistic.id == "sum"));
        values["exact"] = isMoney;
        values["type"] = dataTypeNamed(keepsType ? types.front() : statistic.type).m(true);
    };
    return {.id = "add:" + statistic.id,
            .title = statistic.title,
            .icon = "sigma",
            .stepName = "Inserted " + statistic.title.toLower(),
            .hint = "Add a column with this figure of the selected columns, in each row",
            .needs = Needs::SeveralColumns,
            .columnKind = statistic.columnKind,
            .fields = {columns(), newName(), exactSum(list), of(Field::Kind::Formula, "type")},
            .m = "Table.AddColumn($input, $name, each " + QString(statistic.m).replace('%', list) + ", $type)",
            .suggest = suggestName(statistic.title),
            .derive = derive};
}

} // namespace

std::vector<Transform> statisticTransforms() {
    const Field order =
        choice("order", "Order", {{"Highest first", "Order.Descending"}, {"Lowest first", "Order.Ascending"}});
    const Field ties =
        choice("ties", "Rows that tie get",
               {{"The same rank, with a gap after it: 1, 2, 2, 4", "<<, [RankKind = RankKind.Competition]|>>"},
                {"The same rank, with no gap: 1, 2, 2, 3", ", [RankKind = RankKind.Dense]"},
                {"Ranks of their own: 1, 2, 3, 4", ", [RankKind = RankKind.Ordinal]"}});
    std::vector<Transform> all{
        {.id = "countRows",
         .title = "Count rows",
         .icon = "hash",
         .stepName = "Counted rows",
         .hint = "Go on with just the number of rows",
         .m = "Table.RowCount($input)"},
        {.id = "rank",
         .title = "Rank column…",
         .icon = "medal",
         .stepName = "Added rank",
         .hint = "Add each row's place by some columns, and sort the rows by it",
         .fields = {newName(), rows("keys", "Rank by", {column(), order}), ties},
         .m = "Table.AddRankColumn($input, $name, " + listOf("keys", "{$column, $order}") + "$ties)",
         .suggest =
             [](Values& values, const Sample& sample) {
                 values["name"] = sample.unusedName("Rank");
                 values["keys"] = rowsFor(sample.selected.isEmpty() ? sample.columns.mid(0, 1) : sample.selected);
             }},
        {.id = "percentOfTotal",
         .title = "Percent of total",
         .icon = "percent",
         .stepName = "Inserted percent of total",
         .hint = "Add each value's share of the column's sum",
         .needs = Needs::Column,
         .columnKind = ColumnKind::Number,
         .fields = {column(), newName()},
         .m = "let total = List.Sum($input$[column]) in Table.AddColumn($input, $name, each $[column] / total, "
              "Percentage.Type)",
         .suggest = suggestName("Percent of total")}};
    for (const Statistic& statistic : statistics()) {
        all.push_back(ofColumn(statistic));
        all.push_back(ofEachRow(statistic));
    }
    return all;
}

} // namespace millrace::transforms
