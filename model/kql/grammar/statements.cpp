#include "model/kql/grammar/grammar.h"
#include "model/kql/parser.h"

namespace millrace::kql {

Query parse(const QString& text) {
    return Grammar(text).query();
}

std::vector<Declared> parseParameters(const QString& signature) {
    return Grammar(signature).signature();
}

Query Grammar::query() {
    Query query{.isCommand = peek().is(u".")};
    while (peek().is(u"set") && peek(1).kind == Token::Kind::Word) {
        if (!peek(1).is(u"notruncation")) {
            throw QueryError("Millrace lacks the option '" + peek(1).text + "'. It has notruncation.", peek(1).begin);
        }
        at_ += 2;
        expect(u";");
        query.truncates = false;
    }
    query.block = query.isCommand ? Block{{}, steps(command())} : block();
    if (accept(u";") && peek().kind != Token::Kind::End) {
        throw QueryError("A query gives one table. Put a blank line before the next query.", peek().begin);
    }
    if (peek().kind != Token::Kind::End) {
        fail("'|' or the end of the query");
    }
    return query;
}

std::vector<Declared> Grammar::signature() {
    name();
    return declarations();
}

Block Grammar::block() {
    const NestingGuard guard(*this);
    Block block;
    while (accept(u"let")) {
        const QString variable = name();
        expect(u"=");
        block.lets.push_back({{variable}, startsLambda() ? lambda() : pipeline()});
        expect(u";");
    }
    if (!block.lets.empty() && peek().kind == Token::Kind::End) {
        throw QueryError("A query must follow its let statements, with no blank line between.", peek().begin);
    }
    block.result = pipeline();
    return block;
}

bool Grammar::startsLambda() const {
    const size_t open = peek().is(u"view") ? 1 : 0;
    return peek(open).is(u"(") && (peek(open + 1).is(u")") || peek(open + 1 + nameLength(open + 1)).is(u":"));
}

ExpressionPtr Grammar::lambda() {
    const qsizetype at = peek().begin;
    const bool isView = accept(u"view");
    Lambda function{.parameters = declarations(), .isView = isView};
    expect(u"{");
    function.body = block();
    accept(u";");
    expect(u"}");
    return make(std::move(function), at);
}

std::vector<Declared> Grammar::declarations() {
    const NestingGuard guard(*this);
    const auto declaration = [this] {
        Declared declared{name()};
        expect(u":");
        if (peek().is(u"(") && peek(1).is(u"*") && peek(2).is(u")")) {
            at_ += 3;
        } else if (peek().is(u"(")) {
            declarations();
        } else if (declared.type = typeNamed(peek().text); declared.type) {
            take();
        } else {
            fail("a type, such as long or string");
        }
        declared.fallback = accept(u"=") ? unary() : nullptr;
        return declared;
    };
    expect(u"(");
    std::vector<Declared> all = peek().is(u")") ? std::vector<Declared>() : separated(declaration);
    expect(u")");
    return all;
}

} // namespace millrace::kql
