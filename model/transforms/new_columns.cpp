#include "model/transforms/families.h"
#include "model/transforms/literals.h"

namespace millrace::transforms {
namespace {

using namespace field;

/// The type that all outputs of a conditional column share, so that a destination can take the column as it is.
QString commonType(const Values& values, const Sample& sample) {
    QStringList types;
    for (const QVariant& clause : values["clauses"].toList() + QVariantList{Values{{"result", values["otherwise"]}}}) {
        const Typed typed = typedFor(clause.toMap().value("result").toString());
        types << (typed.type == "column" ? sample.typeOf(typed.text) : typed.type);
    }
    types.removeAll("null");
    types.removeDuplicates();
    return dataTypeNamed(types.size() == 1 ? types.front() : "any").label;
}

Transform conditional() {
    std::vector<Field> clause = condition();
    clause.push_back(literal("result", "Output", "any").orColumn());
    return {
        .id = "conditionalColumn",
        .title = "Conditional column…",
        .icon = "git-branch",
        .stepName = "Inserted conditional column",
        .hint = "Add a column whose value depends on the first condition that a row meets",
        .fields = {newName(), rows("clauses", "If", std::move(clause)),
                   literal("otherwise", "Otherwise", "any").orColumn().startingAs("null"), dataType(true)},
        .m =
            "Table.AddColumn($input, $name, each $clauses*<<if <<|(>>$test<<|)>> then $result else ;>>$otherwise$type)",
        .suggest = [](Values& values, const Sample& sample) {
            values["name"] = sample.unusedName("Custom");
            values["type"] = commonType(values, sample);
            values["clauses"] = rowsFor({sample.firstColumn()});
        }};
}

} // namespace

std::vector<Transform> newColumnTransforms() {
    constexpr qint64 lowest = -1'000'000'000;
    const Transform index{.id = "indexColumn",
                          .title = "Custom index…",
                          .icon = "list-ordered",
                          .stepName = "Added index",
                          .hint = "Add a column that numbers the rows",
                          .fields = {newName(), integer("start", "Starting index", 0, lowest),
                                     integer("increment", "Increment", 1, lowest)},
                          .m = "Table.AddIndexColumn($input, $name<<, $start<<, $increment<<, Int64.Type|>>|>>|>>)",
                          .suggest = suggestName("Index")};
    const Transform custom{.id = "customColumn",
                           .title = "Custom column…",
                           .icon = "square-function",
                           .stepName = "Added custom",
                           .hint = "Add a column that a formula computes for each row",
                           .fields = {newName(), dataType(true), of(Field::Kind::Formula, "formula", "Formula")},
                           .m = "Table.AddColumn($input, $name, each $formula$type)",
                           .suggest = suggestName("Custom")};
    Transform examples = preset(custom, "fromExamples", "Column from examples…", "wand-sparkles", {});
    examples.stepName = "Added custom from examples";
    examples.hint = "Type a few results, and get the formula that gives them";
    return {index,
            preset(index, "indexFrom0", "Index from 0", index.icon, {}),
            preset(index, "indexFrom1", "Index from 1", index.icon,
                   [](Values& values, const Sample&) { values["start"] = 1; }),
            conditional(),
            custom,
            examples};
}

} // namespace millrace::transforms
