#pragma once

#include "model/completion/names.h"
#include "model/m/syntax.h"

namespace millrace::completion {

struct Suggestion {
    /// Of two that fit equally well, the earlier kind comes first.
    enum class Kind : std::uint8_t { Column, Parameter, Step, Query, Table, Keyword, Function, Constant };

    Kind kind = Kind::Keyword;
    QString name;
    QString text; ///< The text to write, quoted as its place demands.
    Help help;
};

struct Suggestions {
    /// Whether a name is being typed. If that is only possible they are offered, but Enter does not take the first.
    enum class Confidence : std::uint8_t { OnRequest, Possible, Likely };

    syntax::Span replaced;
    std::vector<Suggestion> items; ///< The best first.
    Confidence confidence = Confidence::OnRequest;
};

/// What could be written at the caret: columns in `[` and in text, types after `type`, and otherwise any name in scope.
Suggestions suggest(const QString& text, int caret, const Names& names, const Glossary& library);

} // namespace millrace::completion
