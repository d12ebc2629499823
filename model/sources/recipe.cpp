#include "model/sources/recipe.h"

#include "model/edits/step_edits.h"
#include "model/m/parser.h"
#include "model/m/printer.h"

namespace millrace::sources {

using syntax::quoteIdentifier;

RecipeStep sourceStep(const QString& text) {
    return {"Source", [text](const QString&) { return text; }};
}

RecipeStep navigationStep(const QString& selectors, const QString& name) {
    return {name, [selectors](const QString& input) { return input + selectors; }};
}

QString letText(const Recipe& recipe, const QString& margin) {
    QStringList lines;
    QString input;
    for (const RecipeStep& step : recipe) {
        lines << margin + "  " + quoteIdentifier(step.name) + " = " + step.text(input);
        input = quoteIdentifier(step.name);
    }
    return "let\n" + lines.join(",\n") + "\n" + margin + "in\n" + margin + "  " + input;
}

bool spells(const QString& text, const syntax::Expression& expression) {
    return syntax::print(*std::get<syntax::ExpressionPtr>(syntax::parse(text)->root)) == syntax::print(expression);
}

bool startsWith(const std::vector<Step>& steps, const Recipe& recipe) {
    if (steps.size() < recipe.size()) {
        return false;
    }
    for (size_t i = 1; i < recipe.size(); ++i) {
        if (!spells(recipe[i].text(quoteIdentifier(steps[i - 1].name)), *steps[i].value)) {
            return false;
        }
    }
    return true;
}

Dataflow withRecipe(const Dataflow& dataflow, const QString& query, const Recipe& before, const Recipe& after) {
    const std::vector<Step>& steps = dataflow.query(query).steps;
    Dataflow edited = dataflow;
    QHash<QString, QString> keptNames;
    for (size_t i = 0; i < before.size(); ++i) {
        if (std::ranges::count(after, before[i].name, &RecipeStep::name) > 0) {
            keptNames[before[i].name] = steps[i].name;
        } else {
            edited = withoutStep(edited, query, steps[i].name);
        }
    }
    QString input;
    for (const RecipeStep& step : after) {
        const QString text = step.text(quoteIdentifier(input));
        const bool kept = keptNames.contains(step.name);
        const QString name = kept ? keptNames[step.name] : edited.uniqueStepName(query, step.name);
        edited = kept ? edited.withStepText(query, name, text) : edited.withStepAfter(query, input, name, text);
        input = name;
    }
    return edited;
}

const syntax::Invoke* callOf(const syntax::Expression& expression, const QString& function) {
    const auto* call = expression.as<syntax::Invoke>();
    const auto* callee = call ? call->function->as<syntax::Identifier>() : nullptr;
    return callee && callee->name == function && !call->arguments.empty() ? call : nullptr;
}

const syntax::Invoke* callWithin(const syntax::Expression& expression, const QString& function) {
    const syntax::Invoke* found = callOf(expression, function);
    for (const syntax::ExpressionPtr& child : syntax::children(expression)) {
        found = found ? found : callWithin(*child, function);
    }
    return found;
}

QStringList textsIn(const syntax::Expression& expression) {
    if (const auto* literal = expression.as<syntax::TextLiteral>()) {
        return {literal->value};
    }
    QStringList texts;
    for (const syntax::ExpressionPtr& child : syntax::children(expression)) {
        texts << textsIn(*child);
    }
    return texts;
}

QString listText(const QStringList& texts) {
    QStringList quoted;
    std::ranges::transform(texts, std::back_inserter(quoted), syntax::quoteText);
    return "{" + quoted.join(", ") + "}";
}

} // namespace millrace::sources
