#include "model/kql/completion.h"
#include "model/kql/parser.h"
#include "tests/fuzz/fuzzer.h"

using namespace millrace;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const QString script = QString::fromUtf8(QByteArrayView(data, static_cast<qsizetype>(size)));
    qsizetype end = 0;
    for (const kql::Token& token : kql::tokenize(script)) {
        require(token.begin >= end && token.end >= token.begin && token.end <= script.size(), "tokens are in order");
        end = token.end;
    }
    for (const kql::Piece& piece : kql::splitScript(script)) {
        try {
            require(kql::parse(piece.text).block.result != nullptr, "a query has a result");
        } catch (const kql::QueryError& error) {
            require(error.at >= 0 && error.at <= piece.text.size(), "a mistake lies in its query");
        }
    }
    const kql::Token quoted = kql::tokenize(kql::quotedString(script))[0];
    require(quoted.isString() && std::get<QString>(quoted.literal.value) == script, "any text can be quoted");

    const int caret = size == 0 ? 0 : int(data[size - 1] * script.size() / 255);
    const completion::Glossary library = {{"bin", {"bin(value, size)"}}};
    const syntax::Span replaced = kql::suggest(script, caret, {{"T"}, {}, {"a"}}, library).replaced;
    require(replaced.begin >= 0 && replaced.begin <= replaced.end && replaced.end <= script.size(),
            "a completion lies in the text");
    kql::signatureAt(script, caret, {}, library);
    kql::inputAt(script, caret);
    return 0;
}
