#include "model/m/lexer.h"
#include "runtime/languages/m/standard.h"
#include "runtime/query/evaluator/lacking.h"
#include "ui/kit/code/language.h"

namespace millrace::ui {
namespace {

const completion::Glossary& libraryNames() {
    static const completion::Glossary entries = [] {
        completion::Glossary made;
        for (const auto [name, entry] : m::standardLibrary().entries().asKeyValueRange()) {
            const auto* builtin =
                entry.value.is(m::Kind::Function) ? dynamic_cast<const m::Builtin*>(&entry.value.function()) : nullptr;
            made.insert(name, {builtin != nullptr ? builtin->declaration() : QString(), entry.description});
        }
        return made;
    }();
    return entries;
}

Tone toneOf(const syntax::Token& token, QStringView text) {
    using enum syntax::TokenKind;
    switch (token.kind) {
    case Comment:
        return Tone::Muted;
    case Text:
    case Verbatim:
        return Tone::Warning;
    case Number:
        return Tone::Blue;
    case Intrinsic:
        return Tone::Accent;
    case Identifier: // By convention only the library's names have dots.
        return text.sliced(token.span.begin, token.span.length()).contains('.') ? Tone::Accent : Tone::Text;
    case Invalid:
        return Tone::Danger;
    default:
        return syntax::isKeyword(token.kind) ? Tone::Violet : Tone::Text;
    }
}

std::vector<Language::ColorSpan> colorSpansOf(const QString& text) {
    std::vector<Language::ColorSpan> all;
    for (const syntax::Token& token : syntax::tokenize(text)) {
        all.push_back({token.span.end, toneOf(token, text)});
    }
    return all;
}

std::vector<completion::Diagnostic> mistakesIn(const QString& text, const std::optional<completion::Names>& names) {
    std::vector<completion::Diagnostic> found = completion::findDiagnostics(text, names, libraryNames());
    for (completion::Diagnostic& diagnostic : found) {
        if (m::isKnownButLacking(diagnostic.unknownName)) {
            diagnostic.message =
                QObject::tr("'%1' is part of Power Query, but Millrace does not have it.").arg(diagnostic.unknownName);
        }
    }
    return found;
}

} // namespace

const Language& Language::m() {
    static const Language language{libraryNames,        colorSpansOf,
                                   completion::suggest, completion::signatureAt,
                                   mistakesIn,          QObject::tr("Advanced editor")};
    return language;
}

} // namespace millrace::ui
