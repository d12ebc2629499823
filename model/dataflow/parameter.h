#pragma once

#include "model/dataflow/query.h"
#include "model/m/document.h"

namespace millrace {

/// The parameter that `value` declares, if it has the form `x meta [IsParameterQuery = true, ...]`.
std::optional<Parameter> readParameter(const syntax::Expression& value);

/// The M for the value that a user means by `text`. Throws a Failure, without a location, if it is not of the type,
/// or not among the allowed values.
QString parameterLiteral(const syntax::Document& document, const Parameter& parameter, const QString& text);

/// As a user types them. None if any of them is computed.
QStringList allowedValues(const syntax::Document& document, const Parameter& parameter);

/// Throws a Failure if there are allowed values, and the M of a value is none of them.
void checkAllowed(const QString& literal, const syntax::Assertion& type, const QStringList& allowed);

/// The same for a value of a type, where any type takes a number, a logical or null if `text` reads as one.
QString literalOf(const syntax::Assertion& type, const QString& text);

/// The reverse of both: how a user would type this value. Empty if it is computed.
std::optional<QString> typedText(const syntax::Document& document, const syntax::Expression& value);

} // namespace millrace
