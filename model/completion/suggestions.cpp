#include "model/completion/suggestions.h"

#include "model/completion/ranking.h"
#include "model/completion/surroundings.h"
#include "model/m/lexer.h"
#include "model/m/printer.h"

namespace millrace::completion {
namespace {

using syntax::Token;
using Confidence = Suggestions::Confidence;
using Kind = Suggestion::Kind;
using enum syntax::TokenKind;

/// The token that the caret is in or just after, and the one before that.
struct Word {
    Token token; ///< Of kind End, and empty, if the caret is between words.
    Token before;
    QString typed;
    bool inComment = false;
};

Word wordAt(const QString& text, int caret) {
    Word word{.token = {.span = {caret, caret}}};
    const std::vector<Token> tokens = syntax::tokenize(text);
    for (const Token& token : tokens) {
        const bool touches = token.span.begin < caret && caret <= token.span.end;
        if (token.kind == Comment) {
            const bool ended = caret == token.span.end && !token.unclosed && text[token.span.begin + 1] == '*';
            word.inComment = word.inComment || (touches && !ended);
        } else if (touches && !syntax::isPunctuator(token.kind)) {
            word.token = token;
        } else if (token.span.end <= caret) {
            word.before = token;
        }
    }
    syntax::Span& span = word.token.span;
    if (word.token.kind == Invalid && text[span.begin] == '.' && word.before.span.end == span.begin &&
        !nameOf(text, word.before).isEmpty()) {
        word.token = {.kind = Identifier, .span = {word.before.span.begin, span.end}}; // As in "Table.".
    }
    const int quotes = word.token.kind == QuotedIdentifier ? 2 : word.token.kind == Text ? 1 : 0;
    word.typed = text.sliced(span.begin, caret - span.begin).mid(quotes);
    if (quotes > 0 && tokens.back().unclosed) {
        span.end = caret; // Its closing quote, if it has one, was meant to open something else.
        word.token.unclosed = true;
    }
    return word;
}

/// The end of the `]` that closes a field name, unless that bracket is needed by an outer one.
std::optional<int> endOfField(const QString& text, int begin) {
    syntax::Lexer lexer(text, begin);
    Token token = lexer.nextFieldName();
    if (token.kind == FieldName || token.kind == QuotedIdentifier) {
        token = lexer.next();
    }
    const std::vector<Token> tokens = syntax::tokenize(text);
    const auto count = [&](syntax::TokenKind kind) { return std::ranges::count(tokens, kind, &Token::kind); };
    const bool closed = token.kind == RightBracket && count(LeftBracket) <= count(RightBracket);
    return closed ? std::optional(token.span.end) : std::nullopt;
}

Suggestions suggestFields(const QString& text, int caret, const Word& word, const Names& names) {
    const int begin = word.before.kind == FieldName ? word.before.span.begin : word.before.span.end; // As in "[Unit ".
    const QString typed = word.token.kind == QuotedIdentifier ? word.typed : text.sliced(begin, caret - begin);
    Ranking ranking(typed);
    for (const QString& column : names.columns) {
        ranking.add(Kind::Column, column, [](const QString& name) { return syntax::quoteFieldName(name) + ']'; });
    }
    // A lone bracket may as well open a record.
    return ranking.finish({begin, endOfField(text, begin).value_or(caret)},
                          typed.isEmpty() ? Confidence::Possible : Confidence::Likely);
}

/// Text names a column only as an argument or an item, and even there it may be data.
Suggestions suggestColumnTexts(const Word& word, const Names& names) {
    Ranking ranking(word.typed);
    for (const QString& column : names.columns) {
        ranking.add(Kind::Column, column, syntax::quoteText);
    }
    const bool listed =
        word.before.kind == LeftParenthesis || word.before.kind == LeftBrace || word.before.kind == Comma;
    return ranking.finish(word.token.span,
                          listed && !word.typed.isEmpty() ? Confidence::Possible : Confidence::OnRequest);
}

void addTypes(Ranking& ranking) {
    for (int type = 0; type <= static_cast<int>(syntax::Primitive::Type); ++type) {
        ranking.add(Kind::Keyword, syntax::spelling(static_cast<syntax::Primitive>(type)), asItIs);
    }
    ranking.add(Kind::Keyword, "nullable", asItIs);
}

void addOwnNames(Ranking& ranking, const Surroundings& around, const Names& names) {
    for (const auto& [kind, list] : {std::pair(Kind::Parameter, around.parameters),
                                     {Kind::Step, around.variables + names.steps},
                                     {Kind::Query, names.queries}}) {
        for (const QString& name : list) {
            ranking.add(kind, name, syntax::quoteIdentifier, {names.declarations.value(name)});
        }
    }
}

void addLanguage(Ranking& ranking, const Glossary& library) {
    for (const auto [name, help] : library.asKeyValueRange()) {
        ranking.add(help.declaration.isEmpty() ? Kind::Constant : Kind::Function, name, asItIs, help);
    }
    for (const QString& keyword : syntax::keywords()) {
        ranking.add(Kind::Keyword, keyword, asItIs);
    }
}

} // namespace

Suggestions suggest(const QString& text, int caret, const Names& names, const Glossary& library) {
    const Word word = wordAt(text, caret);
    const Token& token = word.token;
    const bool quoted = token.kind == Text || token.kind == QuotedIdentifier;
    if (word.inComment || (quoted && !token.unclosed && caret == token.span.end)) {
        return {};
    }
    if (word.before.kind == LeftBracket || word.before.kind == FieldName) {
        return suggestFields(text, caret, word, names);
    }
    if (token.kind == Text) {
        return suggestColumnTexts(word, names);
    }
    const Surroundings around = surroundingsOf(text, tokensWithoutComments(text), token.span.begin);
    if (token.kind == Number || token.kind == FieldName || token.kind == Verbatim || around.awaitsName) {
        return {};
    }
    Ranking ranking(word.typed);
    if (word.before.kind == Type || word.before.kind == As || word.before.kind == Is ||
        nameOf(text, word.before) == "nullable") {
        addTypes(ranking);
    } else {
        addOwnNames(ranking, around, names);
        if (!quoted) {
            addLanguage(ranking, library);
        }
    }
    const bool begun = token.kind == QuotedIdentifier || !word.typed.isEmpty();
    return ranking.finish(token.span, begun ? Confidence::Likely : Confidence::OnRequest);
}

} // namespace millrace::completion
