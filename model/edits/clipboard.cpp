#include "model/edits/clipboard.h"

#include "model/edits/query_edits.h"
#include "model/m/lexer.h"
#include "model/m/parser.h"

#include <algorithm>

namespace millrace {
namespace {

using syntax::TokenKind;

bool parses(const QString& text) {
    try {
        syntax::parse(text);
    } catch (const Failure&) {
        return false;
    }
    return true;
}

/// A comment heads a query if it has a line to itself after a blank one, and the query before it is complete.
std::vector<NewQuery> readListing(const QString& text, const QString& firstName) {
    std::vector<NewQuery> queries{{firstName, {}}};
    int begin = 0;
    for (const syntax::Token& token : syntax::tokenize(text)) {
        const QString comment = text.sliced(token.span.begin, token.span.length());
        const QString name = comment.mid(2).trimmed();
        if (token.kind != TokenKind::Comment || !comment.startsWith("//") || name.isEmpty() ||
            syntax::Lexer(text, token.span.end).nextSkippingComments().kind == TokenKind::End) {
            continue;
        }
        const QString before = text.sliced(begin, token.span.begin - begin);
        if (token.span.begin == 0) {
            queries.back().name = name;
        } else if ((before.endsWith("\n\n") || before.endsWith("\n\r\n")) && parses(before)) {
            queries.back().text = before.trimmed();
            queries.push_back({name, {}});
        } else {
            continue;
        }
        begin = token.span.end;
    }
    queries.back().text = text.sliced(begin).trimmed();
    return queries;
}

bool hasToken(const QString& text, TokenKind kind) {
    return std::ranges::count(syntax::tokenize(text), kind, &syntax::Token::kind) > 0;
}

/// The text as a dataflow of its own, in which queries can be renamed.
Dataflow readPasted(const QString& text, const QString& firstName) {
    const Dataflow empty = emptyDataflow("Pasted");
    if (!hasToken(text, TokenKind::Semicolon)) {
        return withNewQueries(empty, readListing(text, firstName));
    }
    const bool hasHeader = hasToken(text.left(text.indexOf("shared")), TokenKind::Section);
    return empty.withMashup(hasHeader ? text : "section Section1; " + text);
}

bool hasTheSame(const Dataflow& dataflow, const Dataflow& pasted, const QString& query) {
    return std::ranges::all_of(withAllItUses(pasted, {query}), [&](const QString& name) {
        return dataflow.find(name) != nullptr &&
               dataflow.queryText(name).remove('\r') == pasted.queryText(name).remove('\r');
    });
}

} // namespace

QString copiedText(const Dataflow& dataflow, const QStringList& queries) {
    std::vector<NewQuery> copied;
    for (const QString& name : withAllItUses(dataflow, queries)) {
        copied.push_back({name, dataflow.queryText(name)});
    }
    return withNewQueries(emptyDataflow("Copied").withMashup("section Section1;\n"), copied).document()->text;
}

Pasted withPasted(const Dataflow& dataflow, const QString& text) {
    const Dataflow source = readPasted(syntax::withoutLeadingEquals(text).trimmed(), "Query");
    Dataflow renamed = source;
    QStringList added;
    for (const Query& query : source.queries()) {
        if (query.role == Query::Role::DestinationTarget ||
            (!dependentsOf(source, query.name).isEmpty() && hasTheSame(dataflow, source, query.name))) {
            continue;
        }
        QString name = query.name;
        for (int number = 2; dataflow.find(name) != nullptr || (name != query.name && renamed.find(name) != nullptr);
             ++number) {
            name = query.name + " (" + QString::number(number) + ')';
        }
        renamed = withQueryRenamed(renamed, query.name, name);
        added << name;
    }
    if (added.isEmpty()) {
        throw Failure("The text holds no query that the dataflow lacks.");
    }
    std::vector<NewQuery> queries;
    for (const QString& name : added) {
        queries.push_back({name, renamed.queryText(name)});
    }
    return {withNewQueries(dataflow, queries), added};
}

} // namespace millrace
