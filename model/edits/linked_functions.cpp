#include "model/edits/linked_functions.h"

#include "model/dataflow/query_reader.h"
#include "model/edits/attribute_edits.h"
#include "model/edits/query_edits.h"
#include "model/m/printer.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace millrace {
namespace {

bool isParameter(const Dataflow& dataflow, const QString& name) {
    const Query* query = dataflow.find(name);
    return query != nullptr && query->parameter;
}

QString functionText(const Dataflow& dataflow, const QString& query, const QStringList& names) {
    QStringList parameters;
    for (const QString& name : names) {
        const Parameter& parameter = dataflow.query(name).parameter.value();
        const QString type = (parameter.required ? " as " : " as nullable ") + syntax::spelling(parameter.type);
        parameters << syntax::quoteIdentifier(name) + (parameter.type == syntax::Primitive::Any ? QString() : type);
    }
    return '(' + parameters.join(", ") + ") => " + dataflow.queryText(query);
}

/// Those that the function has, in their order, with a renamed one under its new name.
QStringList keptParameters(const Dataflow& dataflow, const Query& function, const QStringList& usedBefore) {
    QStringList fresh = parametersUsedBy(dataflow, function.madeFrom);
    fresh.removeIf([&](const QString& name) { return usedBefore.contains(name); });
    QStringList kept;
    for (const syntax::Function::Parameter& parameter : functionOf(*function.value)->parameters) {
        if (isParameter(dataflow, parameter.name.text)) {
            kept << parameter.name.text;
        } else if (!fresh.isEmpty()) {
            kept << fresh.takeFirst();
        }
    }
    return kept;
}

/// That of a query and of the parameters that it uses, whose types are in its function.
QString definitionOf(const Dataflow& dataflow, const QString& query) {
    return functionText(dataflow, query, parametersUsedBy(dataflow, query));
}

/// A parameter of the function, and another query by way of which the function reaches it. An argument gets no further
/// than the function's own steps.
std::optional<std::pair<QString, QString>> bypassedParameter(const Dataflow& dataflow, const Query& function) {
    const syntax::Function* written = functionOf(*function.value);
    if (written == nullptr) {
        return std::nullopt;
    }
    for (const QString& other : dataflow.query(function.madeFrom).references) {
        for (const syntax::Function::Parameter& parameter : written->parameters) {
            if (other != parameter.name.text && withAllItUses(dataflow, {other}).contains(parameter.name.text)) {
                return std::pair(parameter.name.text, other);
            }
        }
    }
    return std::nullopt;
}

} // namespace

QStringList parametersUsedBy(const Dataflow& dataflow, const QString& query) {
    QStringList names = dataflow.query(query).references;
    names.removeIf([&dataflow](const QString& name) { return !isParameter(dataflow, name); });
    return names;
}

Dataflow withFunctionFrom(const Dataflow& dataflow, const QString& query, const QString& name,
                          const std::optional<QStringList>& parameters) {
    const QString text = functionText(dataflow, query, parameters.value_or(parametersUsedBy(dataflow, query)));
    return withFunctionLink(dataflow.withNewQuery(name, text), name, query);
}

Dataflow withFunctionLink(const Dataflow& dataflow, const QString& function, const QString& query) {
    const QString json = QJsonDocument(QJsonObject{{"exemplarFormulaName", query}}).toJson(QJsonDocument::Compact);
    return withQueryAttribute(dataflow, function, {"FunctionQueryBinding"},
                              query.isEmpty() ? QString() : "FunctionQueryBinding = " + syntax::quoteText(json));
}

Dataflow withLinksFollowed(const Dataflow& edited, const Dataflow& before) {
    Dataflow result = edited;
    for (const Query& function : edited.queries()) {
        const Query* earlier = before.find(function.name);
        if (function.madeFrom.isEmpty() || earlier == nullptr || before.find(earlier->madeFrom) == nullptr) {
            continue;
        }
        if (const auto bypassed =
                edited.find(function.madeFrom) != nullptr ? bypassedParameter(edited, function) : std::nullopt;
            bypassed && !bypassedParameter(before, *earlier)) {
            throw Failure(QString("The function “%1” would then ignore its argument “%2” in all that comes from “%3”. "
                                  "Keep the steps that use “%2” in “%4”.")
                              .arg(function.name, bypassed->first, bypassed->second, function.madeFrom));
        }
        if (edited.find(function.madeFrom) == nullptr || function.role != Query::Role::Function) {
            result = withFunctionLink(result, function.name, {});
        } else if (definitionOf(edited, function.madeFrom) != definitionOf(before, earlier->madeFrom)) {
            const QStringList parameters =
                dependentsOf(edited, function.name).isEmpty()
                    ? parametersUsedBy(edited, function.madeFrom)
                    : keptParameters(edited, function, parametersUsedBy(before, earlier->madeFrom));
            result = result.withQueryText(function.name, functionText(edited, function.madeFrom, parameters));
        } else if (edited.queryText(function.name) != before.queryText(function.name)) {
            result = withFunctionLink(result, function.name, {});
        }
    }
    return result;
}

} // namespace millrace
