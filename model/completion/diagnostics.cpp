#include "model/completion/diagnostics.h"

#include "model/completion/surroundings.h"
#include "model/edit_distance.h"
#include "model/m/lexer.h"
#include "model/m/parser.h"
#include "model/m/printer.h"
#include "model/m/references.h"

#include <algorithm>

namespace millrace::completion {
namespace {

/// Unit by unit, so that the length stays.
QString lowered(QString text) {
    std::ranges::transform(text, text.begin(), [](QChar unit) { return unit.toLower(); });
    return text;
}

/// Empty if none is close.
QString closest(const QString& name, const QStringList& known) {
    QString best;
    qsizetype least = std::min<qsizetype>(name.size() / 3, 2) + 1;
    const auto isTooFar = [&](qsizetype edits) { return edits >= least; };
    for (const QString& candidate : known) {
        if (isTooFar(std::abs(candidate.size() - name.size()))) {
            continue;
        }
        const std::optional<qsizetype> edits = editDistance(lowered(name), lowered(candidate), isTooFar);
        if (edits && !isTooFar(*edits)) {
            best = candidate;
            least = *edits;
        }
    }
    return best;
}

QString hintFor(const QString& text, const syntax::Reference& reference, const Names& names, const Glossary& library) {
    if (names.columns.contains(reference.name)) {
        return " The column is written [" + syntax::quoteFieldName(reference.name) + "].";
    }
    const Surroundings around = surroundingsOf(text, tokensWithoutComments(text), reference.span.begin);
    QStringList standard = library.keys();
    standard.sort(); // So that a tie always goes the same way.
    const QString meant =
        closest(reference.name, around.parameters + around.variables + names.steps + names.queries + standard);
    return meant.isEmpty() ? meant : " Did you mean " + syntax::quoteIdentifier(meant) + '?';
}

} // namespace

Diagnostic diagnosticAt(const QString& text, const Location& location, const QString& message) {
    qsizetype lineStart = 0;
    for (int line = 1; line < location.line; ++line) {
        lineStart = std::max(lineStart, text.indexOf('\n', lineStart) + 1);
    }
    const auto offset = static_cast<int>(std::clamp<qsizetype>(lineStart + location.column - 1, 0, text.size()));
    syntax::Token token = syntax::Lexer(text, offset).next();
    if (const auto tokens = syntax::tokenize(text); token.kind == syntax::TokenKind::End && !tokens.empty()) {
        token = tokens.back(); // The text ends too soon, so its last token stands for the place.
    }
    return {token.span, offset, message};
}

std::vector<Diagnostic> findDiagnostics(const QString& text, const std::optional<Names>& names,
                                        const Glossary& library) {
    constexpr std::size_t mostHinted = 5; // A hint takes a walk over the text and the library.
    syntax::DocumentPtr document;
    try {
        document = syntax::parse(syntax::withoutLeadingEquals(text));
    } catch (const Failure& failure) {
        return {diagnosticAt(text, failure.location(), failure.message())};
    }
    std::vector<Diagnostic> diagnostics;
    if (!names || document->section() != nullptr) {
        return diagnostics;
    }
    for (const syntax::Reference& used : syntax::outerReferences(*std::get<syntax::ExpressionPtr>(document->root))) {
        const bool isStep = names->steps.contains(used.name) || (used.inclusive && used.name == names->ownStep);
        const bool known =
            names->queries.contains(used.name) || (!used.section && (isStep || library.contains(used.name)));
        if (!known) {
            const QString hint = diagnostics.size() < mostHinted ? hintFor(text, used, *names, library) : QString();
            diagnostics.push_back(
                {used.span, used.span.begin, "The name '" + used.name + "' wasn't recognized." + hint, used.name});
        }
    }
    return diagnostics;
}

} // namespace millrace::completion
