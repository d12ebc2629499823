#pragma once

#include "model/dataflow/dataflow.h"

#include <functional>

/// The steps that Get data writes at the start of a query, and finding them there again.
namespace millrace::sources {

struct RecipeStep {
    QString name; ///< The usual one. It also tells which step of another recipe does the same job.
    std::function<QString(const QString& input)> text;
};

/// A chain of steps, each reading the one before it.
using Recipe = std::vector<RecipeStep>;

RecipeStep sourceStep(const QString& text);

/// The step before it, followed by selectors such as `{[Name = "x"]}[Data]`.
RecipeStep navigationStep(const QString& selectors, const QString& name = "Navigation");

/// The recipe as a `let`. Its later lines start with `margin`.
QString letText(const Recipe& recipe, const QString& margin = {});

/// Whether `text` is that expression, apart from its layout.
bool spells(const QString& text, const syntax::Expression& expression);

/// Whether `steps` start with the recipe's, under any names. The first is not compared, since people spell a source
/// in many ways.
bool startsWith(const std::vector<Step>& steps, const Recipe& recipe);

/// Changes the steps at the start of a query from those of `before` to those of `after`. Their names and the later
/// steps are kept.
Dataflow withRecipe(const Dataflow& dataflow, const QString& query, const Recipe& before, const Recipe& after);

/// The call, if `expression` calls that function by name with at least one argument.
const syntax::Invoke* callOf(const syntax::Expression& expression, const QString& function);

/// The first call of a function, anywhere in an expression.
const syntax::Invoke* callWithin(const syntax::Expression& expression, const QString& function);

/// Every text literal in an expression, in source order.
QStringList textsIn(const syntax::Expression& expression);

/// Such as `{"a", "b"}`.
QString listText(const QStringList& texts);

} // namespace millrace::sources
