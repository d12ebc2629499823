#include "model/edits/parameter_edits.h"

#include "model/dataflow/parameter.h"
#include "model/dataflow/splice.h"
#include "model/edits/query_edits.h"
#include "model/m/walk.h"

#include <algorithm>

namespace millrace {
namespace {

/// The record after the `meta` that follows `value`.
const syntax::Expression* facetsOf(const syntax::Expression& query, const syntax::ExpressionPtr& value) {
    if (const auto* meta = query.as<syntax::Binary>(); meta != nullptr && meta->left == value) {
        return meta->right.get();
    }
    const syntax::Expression* found = nullptr;
    syntax::forEachChild(
        query, [&](const syntax::ExpressionPtr& child) { found = found != nullptr ? found : facetsOf(*child, value); });
    return found;
}

QString valueText(const ParameterValues& parameter) {
    if (parameter.value.isEmpty() && parameter.required) {
        throw Failure("A required parameter needs a value.");
    }
    const bool isNull = parameter.value.isEmpty() && parameter.type != syntax::Primitive::Text;
    const syntax::Assertion type{parameter.type, !parameter.required};
    const QString literal = isNull ? "null" : literalOf(type, parameter.value);
    checkAllowed(literal, type, parameter.allowed);
    return literal;
}

QString allowedText(const ParameterValues& parameter) {
    QStringList literals;
    for (const QString& value : parameter.allowed) {
        literals << literalOf({parameter.type}, value);
    }
    return literals.isEmpty() ? "null" : '{' + literals.join(", ") + '}';
}

QString typeText(const ParameterValues& parameter) {
    return "type " + syntax::spelling(parameter.type);
}

QString requiredText(const ParameterValues& parameter) {
    return parameter.required ? "true" : "false";
}

Dataflow withChanged(const Dataflow& dataflow, const ParameterValues& wanted) {
    const Query& query = dataflow.query(wanted.name);
    const ParameterValues present = valuesOf(dataflow, query);
    const auto& facets = std::get<syntax::Record>(facetsOf(*query.value, query.parameter->value)->node).fields;
    std::vector<Replacement> replacements;
    const auto setFacet = [&](const QString& name, const QString& text) {
        const syntax::Binding* facet = syntax::findBinding(facets, name);
        const int end = facets.back().value->span.end;
        replacements.push_back(facet != nullptr ? Replacement{facet->value->span, text}
                                                : Replacement{{end, end}, ", " + name + " = " + text});
    };
    const bool isComputed = !typedText(*dataflow.document(), *query.parameter->value);
    const bool rulesChange =
        wanted.type != present.type || wanted.allowed != present.allowed || (wanted.required && !present.required);
    if (wanted.value != present.value || (rulesChange && !isComputed)) {
        replacements.push_back({query.parameter->value->span, valueText(wanted)});
    }
    if (wanted.required != present.required) {
        setFacet("IsParameterQueryRequired", requiredText(wanted));
    }
    if (wanted.allowed != present.allowed || (wanted.type != present.type && !wanted.allowed.isEmpty())) {
        setFacet("List", allowedText(wanted));
    }
    if (wanted.type != present.type) {
        setFacet("Type", typeText(wanted));
    }
    return replacements.empty() ? dataflow : dataflow.withMashup(replaced(dataflow.document()->text, replacements));
}

Dataflow withAdded(const Dataflow& dataflow, const ParameterValues& parameter) {
    return dataflow.withNewQuery(
        parameter.name, valueText(parameter) + " meta [IsParameterQuery = true, IsParameterQueryRequired = " +
                            requiredText(parameter) + ", Type = " + typeText(parameter) +
                            (parameter.allowed.isEmpty() ? QString() : ", List = " + allowedText(parameter)) + ']');
}

} // namespace

ParameterValues valuesOf(const Dataflow& dataflow, const Query& parameter) {
    const syntax::Document& document = *dataflow.document();
    const syntax::Expression& value = *parameter.parameter->value;
    return {.original = parameter.name,
            .name = parameter.name,
            .type = parameter.parameter->type,
            .required = parameter.parameter->required,
            .value = value.as<syntax::NullLiteral>() != nullptr
                         ? QString()
                         : typedText(document, value).value_or(document.textOf(value.span)),
            .allowed = allowedValues(document, *parameter.parameter)};
}

std::vector<ParameterValues> parametersOf(const Dataflow& dataflow) {
    std::vector<ParameterValues> parameters;
    for (const Query& query : dataflow.queries()) {
        if (query.parameter) {
            parameters.push_back(valuesOf(dataflow, query));
        }
    }
    return parameters;
}

Dataflow withParameters(const Dataflow& dataflow, const std::vector<ParameterValues>& parameters) {
    Dataflow edited = dataflow;
    for (const ParameterValues& present : parametersOf(dataflow)) {
        if (std::ranges::count(parameters, present.name, &ParameterValues::original) == 0) {
            edited = withoutQuery(edited, present.name);
        }
    }
    // Renamed parameters first make way, so that one can take another's name.
    QStringList interim;
    for (const ParameterValues& parameter : parameters) {
        const bool isRenamed = !parameter.original.isEmpty() && parameter.original != parameter.name;
        interim << (isRenamed ? edited.uniqueQueryName(parameter.original + " (renamed)") : parameter.original);
        edited = isRenamed ? withQueryRenamed(edited, parameter.original, interim.back()) : edited;
    }
    for (const ParameterValues& parameter : parameters) {
        try {
            const QString name = interim.takeFirst();
            edited = name.isEmpty() ? withAdded(edited, parameter)
                                    : withChanged(withQueryRenamed(edited, name, parameter.name), parameter);
        } catch (const Failure& failure) {
            throw Failure(failure.message(), {.query = parameter.name});
        }
    }
    return edited;
}

} // namespace millrace
