#pragma once

#include "model/completion/diagnostics.h"
#include "model/completion/signature.h"
#include "model/completion/suggestions.h"
#include "model/kql/lexer.h"

/// What helps while a KQL script is typed. It works on any text, finished or not.
namespace millrace::kql {

/// The query that the caret is in, or else the last one before it.
std::optional<Piece> pieceAt(const QString& script, qsizetype caret);

/// A query for the rows that reach the operator at the caret. Empty if none do.
QString inputAt(const QString& script, qsizetype caret);

completion::Suggestions suggest(const QString& script, int caret, const completion::Names& names,
                                const completion::Glossary& library);

std::optional<completion::Signature> signatureAt(const QString& script, int caret, const completion::Names& names,
                                                 const completion::Glossary& library);

/// The syntax error of each query, unless that is only unfinished.
std::vector<completion::Diagnostic> findDiagnostics(const QString& script);

/// Whether each token is a word of the language.
std::vector<bool> keywordsAmong(const std::vector<Token>& tokens);

} // namespace millrace::kql
