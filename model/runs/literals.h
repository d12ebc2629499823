#pragma once

#include "model/m/syntax.h"
#include "model/runs/run_record.h"

namespace millrace {

/// A text or a number in a query's M, and how much of it the record of a run may show.
struct Literal {
    enum class Privacy : std::uint8_t {
        Shown,  ///< It names a column, a file or a database, or is too short to be a key.
        Hidden, ///< Nothing says what it is, so the stored M leaves it out.
        Secret, ///< It is a parameter's, or can reach a server. Messages leave it out too.
    };

    syntax::Span span;
    QString value;
    Privacy privacy = Privacy::Hidden;
};

struct QueryLiterals {
    std::vector<Literal> literals; ///< In the order of the text.
    std::vector<syntax::Span> comments;
    std::optional<syntax::Span> parameterValue;
};

/// By where each value can go, never by its name or its looks. A query that does not parse is left out.
QMap<QString, QueryLiterals> literalsOf(const RunSetup& setup);

/// Texts from this length on can be keys.
constexpr qsizetype shortestKey = 8;

} // namespace millrace
