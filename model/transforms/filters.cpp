#include "model/transforms/filters.h"

#include "model/edits/step_edits.h"
#include "model/m/printer.h"
#include "model/transforms/literals.h"
#include "model/transforms/transform.h"

namespace millrace::transforms {

Values filterBy(const QString& column, const QString& test, const QString& literal) {
    return {{"clauses", rowsFor({column}, {{"test", test}, {"value", literal}})}};
}

Values filterByList(const QString& column, const QStringList& literals, bool keep) {
    QVariantList clauses;
    for (const QString& literal : literals) {
        clauses << Values{{"column", column}, {"test", keep ? "equals" : "does not equal"}, {"value", literal}};
    }
    return {{"clauses", clauses}, {"join", keep ? "Any condition" : "All conditions"}, {"plain", false}};
}

Values filterBySearch(const QString& column, const QString& search, const QStringList& exceptions) {
    const Values containing = filterBy(column, "contains, in any case", syntax::quoteText(search));
    return {{"clauses", containing["clauses"].toList() + filterByList(column, exceptions, false)["clauses"].toList()}};
}

Values filterBetween(const QString& column) {
    return {{"clauses", rowsFor({column}, {{"test", "is greater than or equal to"}}) +
                            rowsFor({column}, {{"test", "is less than or equal to"}})}};
}

QStringList AppliedFilter::columns() const {
    QStringList names = values["column"].toStringList();
    for (const QVariant& clause : values["clauses"].toList()) {
        names << clause.toMap().value("column").toString();
    }
    names.removeDuplicates();
    return names;
}

std::optional<AppliedFilter::ValueList> AppliedFilter::listOn(const QString& column) const {
    const QVariantList clauses = values["clauses"].toList();
    const bool any = values["join"] == "Any condition";
    if (clauses.isEmpty() || (any && columns().size() > 1)) {
        return std::nullopt;
    }
    ValueList list;
    for (const QVariant& each : clauses) {
        const Values clause = each.toMap();
        if (clause["column"] != column) {
            continue;
        }
        const bool keeps = clause["test"] == "equals";
        const QString type = typedFor(clause["value"].toString()).type;
        const bool fitsOthers = list.literals.isEmpty() ? keeps || !any : keeps == any && keeps == list.keeps;
        if ((!keeps && clause["test"] != "does not equal") || type == "column" || type == "parameter" || !fitsOthers) {
            return std::nullopt;
        }
        list = {keeps, list.literals << clause["value"].toString()};
    }
    return list.literals.isEmpty() ? std::nullopt : std::optional(list);
}

std::vector<AppliedFilter> filtersAt(const Dataflow& dataflow, const QString& query, const QString& step) {
    static const QStringList passed{"Table.SelectRows",    "Table.Sort",          "Table.AddColumn",
                                    "Table.RemoveColumns", "Table.SelectColumns", "Table.ReorderColumns"};
    const std::vector<Step>& steps = dataflow.query(query).steps;
    std::vector<AppliedFilter> found;
    QString wanted = step;
    for (auto at = steps.rbegin(); at != steps.rend(); ++at) {
        if (at->name != wanted) {
            continue;
        }
        const auto* call = at->value->as<syntax::Invoke>();
        const auto* input =
            call != nullptr && !call->arguments.empty() ? call->arguments[0]->as<syntax::Identifier>() : nullptr;
        if (input == nullptr || !passed.contains(syntax::nameOf(*call->function))) {
            break;
        }
        if (syntax::nameOf(*call->function) == passed.front()) {
            const std::optional<RecognizedStep> filter = read(*dataflow.document(), *at->value, "Filtered rows");
            if (filter && filter->transform->stepName == "Filtered rows") {
                found.push_back({at->name, filter->values});
            }
        }
        wanted = input->name;
    }
    return found;
}

Dataflow withoutConditions(const Dataflow& dataflow, const QString& query, const AppliedFilter& filter,
                           const QString& column) {
    if (filter.columns().size() == 1) {
        return withoutStep(dataflow, query, filter.step);
    }
    Values rest = filter.values;
    QVariantList clauses = rest["clauses"].toList();
    clauses.removeIf([&](const QVariant& clause) { return clause.toMap().value("column") == column; });
    rest["clauses"] = clauses;
    return dataflow.withStepText(query, filter.step, write(transformNamed("filterRows"), rest).m);
}

QStringList testsFor(const QString& type, bool onValue) {
    const std::vector<Field> fields = field::condition();
    QStringList tests;
    for (const Option& option : findField(fields, "test")->options) {
        const bool takesValue =
            std::ranges::find(option.m.parts, "value", &Pattern::Part::text) != option.m.parts.end();
        if (isOfKind(option.columnKind, type) && (takesValue || !onValue)) {
            tests << option.label;
        }
    }
    return tests;
}

} // namespace millrace::transforms
