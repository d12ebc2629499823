#include "model/transforms/insertion_point.h"

#include "model/edits/names.h"
#include "model/edits/query_edits.h"
#include "model/edits/step_edits.h"
#include "model/m/printer.h"

#include <QSet>

namespace millrace::transforms {
namespace {

/// Whether rewriting a step would lose a comment, or change a second branch that starts from it.
bool mustStay(const Dataflow& dataflow, const Query& query, const Step& step) {
    const auto inside = [&](syntax::Span comment) { return step.value->span.contains(comment.begin); };
    const auto uses = [&](const Step& other) {
        const std::vector<syntax::Reference> references = syntax::outerReferences(*other.value);
        return std::ranges::find(references, step.name, &syntax::Reference::name) != references.end();
    };
    return std::ranges::any_of(dataflow.document()->comments, inside) || std::ranges::count_if(query.steps, uses) > 1;
}

std::optional<Values> combined(const InsertionPoint& insertion, const Transform& transform, const Values& values) {
    const Query& query = insertion.dataflow.query(insertion.query);
    const auto step = std::ranges::find(query.steps, insertion.step, &Step::name);
    if (!transform.combine || step == query.steps.end() || mustStay(insertion.dataflow, query, *step)) {
        return std::nullopt;
    }
    const std::optional<RecognizedStep> earlier = read(*insertion.dataflow.document(), *step->value);
    const bool sameForm =
        earlier && (earlier->transform->id == transform.id || earlier->transform->id == transform.form);
    return sameForm ? transform.combine(earlier->values, values) : std::nullopt;
}

Placed place(const InsertionPoint& insertion, const QString& wantedName, const QString& m) {
    if (insertion.replaces) {
        return {insertion.dataflow.withStepText(insertion.query, insertion.step, m), insertion.query, insertion.step};
    }
    const QString name = insertion.dataflow.uniqueStepName(insertion.query, wantedName);
    return {insertion.dataflow.withStepAfter(insertion.query, insertion.step, name, m), insertion.query, name};
}

} // namespace

InsertionPoint InsertionPoint::after(const Dataflow& dataflow, const QString& query, const QString& step) {
    if (step.isEmpty()) {
        const QString name = dataflow.uniqueStepName(query, "Result");
        return after(withResultAsStep(dataflow, query, name), query, name);
    }
    return {dataflow, query, step, syntax::quoteIdentifier(step)};
}

InsertionPoint InsertionPoint::inNewQuery(const Dataflow& dataflow, const QString& name, const QString& from) {
    const QString query = dataflow.uniqueQueryName(name);
    const QString input = from == "Source" ? qualified(dataflow, from) : syntax::quoteIdentifier(from);
    return {withReference(dataflow, from, query), query, "Source", input, true};
}

Placed InsertionPoint::with(const Transform& transform, const Values& values) const {
    if (const std::optional<Values> both = replaces ? std::nullopt : combined(*this, transform, values)) {
        return {dataflow.withStepText(query, step, write(transform, *both).m), query, step};
    }
    const QString name = QString(transform.stepName).replace("$column", values["column"].toString());
    return place(*this, name.simplified(), write(transform, values).m);
}

Placed InsertionPoint::with(const QString& m) const {
    return place(*this, "Form", m);
}

std::vector<Named> InsertionPoint::named(Query::Role role) const {
    QSet<QString> barred{query};
    for (QStringList pending{query}; !pending.isEmpty();) {
        for (const QString& dependent : dependentsOf(dataflow, pending.takeLast())) {
            if (!barred.contains(dependent)) {
                barred << dependent;
                pending << dependent;
            }
        }
    }
    const std::vector<Step>& steps = dataflow.query(query).steps;
    std::vector<Named> found;
    for (const Query& other : dataflow.queries()) {
        if (other.role == role && !other.hidden && !barred.contains(other.name)) {
            const bool hidden = std::ranges::find(steps, other.name, &Step::name) != steps.end();
            found.push_back(
                {other.name, hidden ? qualified(dataflow, other.name) : syntax::quoteIdentifier(other.name)});
        }
    }
    return found;
}

} // namespace millrace::transforms
