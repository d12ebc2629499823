#pragma once

#include "model/completion/names.h"
#include "model/failure.h"
#include "model/m/syntax.h"

namespace millrace::completion {

struct Diagnostic {
    syntax::Span span; ///< What to underline.
    int offset = 0;    ///< Where to mend it. That is past the span if the text ends too soon.
    QString message;
    QString unknownName; ///< Empty for a syntax error.
};

/// The syntax error of a text, or else each use of a name that means nothing. Without `names`, any name will do.
std::vector<Diagnostic> findDiagnostics(const QString& text, const std::optional<Names>& names,
                                        const Glossary& library);

/// A syntax error at a line and column of the text.
Diagnostic diagnosticAt(const QString& text, const Location& location, const QString& message);

} // namespace millrace::completion
