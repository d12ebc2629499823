#include "model/edits/functions.h"

#include "model/dataflow/parameter.h"
#include "model/dataflow/query_reader.h"
#include "model/edits/names.h"
#include "model/m/parser.h"
#include "model/m/printer.h"

#include <algorithm>

namespace millrace {
namespace {

QString referenceTo(const Dataflow& dataflow, const QString& query, const QString& within) {
    const Query* holder = dataflow.find(within);
    const bool hidden = holder != nullptr && std::ranges::count(holder->steps, query, &Step::name) > 0;
    return hidden ? qualified(dataflow, query) : syntax::quoteIdentifier(query);
}

QString argumentText(const syntax::Function::Parameter& parameter, const Argument& argument) {
    syntax::Assertion type = parameter.type.value_or(syntax::Assertion());
    type.nullable = type.nullable || parameter.optional;
    if (argument.text.isEmpty() && type.nullable) {
        return "null";
    }
    try {
        return literalOf(type, argument.text);
    } catch (const Failure& failure) {
        throw Failure(parameter.name.text + ": " + failure.message());
    }
}

Argument readArgument(const Dataflow& dataflow, const syntax::Expression& value) {
    if (const auto* field = value.as<syntax::FieldAccess>()) {
        return {Argument::Kind::Column, field->field.text};
    }
    if (dataflow.find(syntax::nameOf(value)) != nullptr) {
        return {Argument::Kind::Query, syntax::nameOf(value)};
    }
    return {Argument::Kind::Value, value.as<syntax::NullLiteral>() != nullptr
                                       ? QString()
                                       : typedText(*dataflow.document(), value).value_or(QString())};
}

} // namespace

const std::vector<syntax::Function::Parameter>& parametersOfFunction(const Dataflow& dataflow,
                                                                     const QString& function) {
    const syntax::Function* found = functionOf(*dataflow.query(function).value);
    if (found == nullptr) {
        throw Failure(QString("The query \"%1\" is not a function.").arg(function));
    }
    return found->parameters;
}

QString callText(const Dataflow& dataflow, const Invocation& invocation, const QString& within) {
    const auto& parameters = parametersOfFunction(dataflow, invocation.function);
    QStringList arguments;
    for (std::size_t at = 0; at < parameters.size(); ++at) {
        const Argument argument = at < invocation.arguments.size() ? invocation.arguments[at] : Argument();
        switch (argument.kind) {
        case Argument::Kind::Value:
            arguments << argumentText(parameters[at], argument);
            break;
        case Argument::Kind::Column:
            arguments << '[' + syntax::quoteFieldName(argument.text) + ']';
            break;
        case Argument::Kind::Query:
            arguments << referenceTo(dataflow, argument.text, within);
            break;
        }
    }
    while (!arguments.isEmpty() && arguments.back() == "null" && parameters[arguments.size() - 1].optional) {
        arguments.removeLast();
    }
    return referenceTo(dataflow, invocation.function, within) + '(' + arguments.join(", ") + ')';
}

QString stepText(const Dataflow& dataflow, const QString& query, const InvokedColumn& values) {
    if (values.column.isEmpty()) {
        throw Failure("The new column needs a name.");
    }
    return "Table.AddColumn(" + syntax::quoteIdentifier(values.input) + ", " + syntax::quoteText(values.column) +
           ", each " + callText(dataflow, values.invocation, query) + ')';
}

std::optional<InvokedColumn> readInvokedColumn(const Dataflow& dataflow, const Query& query, const Step& step) {
    const auto* outer = step.value->as<syntax::Invoke>();
    if (outer == nullptr || syntax::nameOf(*outer->function) != "Table.AddColumn" || outer->arguments.size() != 3) {
        return std::nullopt;
    }
    const auto* column = outer->arguments[1]->as<syntax::TextLiteral>();
    const auto* each = outer->arguments[2]->as<syntax::Function>();
    const auto* call = each != nullptr ? each->body->as<syntax::Invoke>() : nullptr;
    const Query* function = call != nullptr ? dataflow.find(syntax::nameOf(*call->function)) : nullptr;
    if (column == nullptr || function == nullptr || function->role != Query::Role::Function) {
        return std::nullopt;
    }
    InvokedColumn values{syntax::nameOf(*outer->arguments[0]), column->value, {function->name, {}}};
    for (const syntax::ExpressionPtr& argument : call->arguments) {
        values.invocation.arguments.push_back(readArgument(dataflow, *argument));
    }
    values.invocation.arguments.resize(parametersOfFunction(dataflow, function->name).size());
    try {
        const syntax::DocumentPtr written = syntax::parse(stepText(dataflow, query.name, values));
        const bool same = syntax::print(*std::get<syntax::ExpressionPtr>(written->root)) == syntax::print(*step.value);
        return same ? std::optional(values) : std::nullopt;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace millrace
