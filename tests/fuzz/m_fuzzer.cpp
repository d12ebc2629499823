#include "model/m/lexer.h"
#include "model/m/parser.h"
#include "model/m/printer.h"
#include "model/m/references.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/model/m/tree_dump.h"

#include <cstdint>

namespace {

using namespace millrace;
using namespace millrace::syntax;

void checkTokens(const QString& text) {
    int end = 0;
    for (const Token& token : tokenize(text)) {
        require(token.span.begin >= end && token.span.length() > 0, "tokens follow each other");
        end = token.span.end;
    }
    require(end <= text.size(), "tokens lie in the text");
}

void checkSpans(const Expression& expression) {
    int end = expression.span.begin;
    for (const ExpressionPtr& child : children(expression)) {
        require(child->span.begin >= end, "children follow each other");
        checkSpans(*child);
        end = child->span.end;
    }
    require(end <= expression.span.end && expression.span.length() > 0, "children lie in their parent");
}

/// A Failure from the second parse is not caught, and so is a finding.
void checkExpression(const Document& document, const ExpressionPtr& expression) {
    if (!expression) {
        return;
    }
    checkSpans(*expression);
    require(document.locate(expression->span.begin).line > 0, "an expression has a line");
    const DocumentPtr again = parse(print(*expression));
    const Expression& reparsed = *std::get<ExpressionPtr>(again->root);
    require(test::dump(reparsed) == test::dump(*expression), "printing then parsing gives the same tree");
    require(outerReferences(reparsed).size() == outerReferences(*expression).size(), "and the same references");
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const QString text = QString::fromUtf8(QByteArrayView(data, static_cast<qsizetype>(size)));
    checkTokens(text);
    DocumentPtr document;
    try {
        document = parse(text);
    } catch (const Failure& failure) {
        require(failure.location().line > 0 && failure.location().column > 0, "a syntax error has a position");
        return 0;
    }
    if (const Section* section = document->section()) {
        checkExpression(*document, section->attributes);
        for (const Member& member : section->members) {
            checkExpression(*document, member.attributes);
            checkExpression(*document, member.value);
        }
    } else {
        checkExpression(*document, std::get<ExpressionPtr>(document->root));
    }
    return 0;
}
