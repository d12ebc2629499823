#include "model/transforms/filters.h"

#include "model/m/printer.h"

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
