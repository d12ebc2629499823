#pragma once

#include "runtime/values/value.h"

#include <QStringList>

/// What the searches for a formula share. Each works on a few rows, of which the first are the examples.
namespace millrace::examples {

/// A formula with its value in each of those rows. An error counts as null.
struct Term {
    QString m;
    double cost = 0; ///< The lower, the likelier that the user means it.
    std::vector<m::Value> values;
    m::Kind kind = m::Kind::Null; ///< Of its values, if they have one. Otherwise Any.
};

struct Problem {
    std::vector<Term> columns;
    QStringList wanted;           ///< As typed.
    std::vector<m::Value> values; ///< The same, as the numbers, dates and so on that they spell.

    qsizetype examples() const { return wanted.size(); }
    std::vector<const Term*> columnsOf(m::Kind kind) const;

    /// Whether a term gives the wanted values.
    bool isSolvedBy(const Term& term) const;
};

struct Guess {
    QString m;
    double cost = 0;
};

Term termOf(QString m, double cost, std::vector<m::Value> values);

/// Calls a function of the library on a term.
Term called(const Term& term, const QString& function, double cost, const std::vector<m::Value>& more = {});

/// As the grid shows it. A number has 15 digits.
QString shown(const m::Value& value);

/// Formulas whose values are numbers, dates or times.
void guessValues(const Problem& problem, std::vector<Guess>& guesses);

/// Formulas that join parts of the columns, and text of their own.
void guessTexts(const Problem& problem, std::vector<Guess>& guesses);

/// Formulas that choose a result: ranges and conditions.
void guessChoices(const Problem& problem, std::vector<Guess>& guesses);

/// The numbers that can be taken out of a date, a time or a text, and the dates of a date's periods.
std::vector<Term> partsOf(const Term& column);

} // namespace millrace::examples
