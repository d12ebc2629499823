#include "model/kql/completion.h"
#include "runtime/languages/kql/library/library.h"
#include "ui/kit/code/language.h"

namespace millrace::ui {
namespace {

const completion::Glossary& libraryNames() {
    static const completion::Glossary entries = [] {
        completion::Glossary made;
        QString description;
        for (const kql::Library::Function& function : kql::Library::standard().functions()) {
            description = function.description.isEmpty() ? description : function.description;
            made.insert(function.name, made.value(function.name, {function.signature, description}));
        }
        return made;
    }();
    return entries;
}

Tone toneOf(const kql::Token& token, bool isKeyword, const kql::Token& next) {
    using enum kql::Token::Kind;
    switch (token.kind) {
    case Comment:
        return Tone::Muted;
    case Literal:
        return token.isString() ? Tone::Warning : Tone::Blue;
    case Bad:
        return Tone::Danger;
    default:
        return isKeyword ? Tone::Violet : token.kind == Word && next.is(u"(") ? Tone::Accent : Tone::Text;
    }
}

std::vector<Language::ColorSpan> colorSpansOf(const QString& text) {
    const std::vector<kql::Token> tokens = kql::tokenize(text);
    const std::vector<bool> keywords = kql::keywordsAmong(tokens);
    std::vector<Language::ColorSpan> all;
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
        all.push_back({int(tokens[i].end), toneOf(tokens[i], keywords[i], tokens[i + 1])});
    }
    return all;
}

} // namespace

const Language& Language::kql() {
    static const Language language{
        libraryNames,
        colorSpansOf,
        kql::suggest,
        kql::signatureAt,
        [](const QString& text, const std::optional<completion::Names>&) { return kql::findDiagnostics(text); },
        "KQL",
        true};
    return language;
}

} // namespace millrace::ui
