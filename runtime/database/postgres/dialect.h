#pragma once

#include "runtime/database/postgres/relation.h"
#include "runtime/plan/formula/scalar.h"

/// What M's values and operations are in PostgreSQL's SQL. Each form means exactly what M does, or fails as out of
/// range, on which the row-wise form takes over. Where there is no such form, the result is empty, and the step runs in
/// Millrace.
namespace millrace::database::postgres {

QString typeName(Type type);

/// For a term that may be an error: a condition that is not true of any other value, and is out of range for an error.
/// An index of the column can answer it.
QString failsOnError(const Term& term);

/// The same value, but out of range where it is an error in M.
Term checked(Term term);

struct Dialect {
    bool storesUtf8 = true;

    std::optional<Term> literal(const m::Value& value) const;

    /// `cells` are the terms of the input's columns.
    std::optional<Term> term(const plan::Scalar& scalar, const std::vector<Term>& cells) const;

    /// What to sort by, ascending with nulls first, to get M's order. Empty if there is no such thing.
    QStringList sortKeys(const Term& term) const;

    /// A join's condition, in a form that the server can hash.
    static std::optional<QString> keysMatch(const Term& left, const Term& right);
};

} // namespace millrace::database::postgres
