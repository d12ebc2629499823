#pragma once

#include "model/completion/diagnostics.h"
#include "model/completion/signature.h"
#include "model/completion/suggestions.h"
#include "ui/kit/theme/theme.h"

namespace millrace::ui {

/// What a code editor needs to know of the language in it.
struct Language {
    /// The colour of the text from the end of the one before.
    struct ColorSpan {
        int end = 0;
        Tone tone = Tone::Text;
    };

    static const Language& m();
    static const Language& kql();

    const completion::Glossary& (*glossary)() = nullptr;
    std::vector<ColorSpan> (*colorSpans)(const QString& text) = nullptr;
    decltype(&completion::suggest) suggest = nullptr;
    decltype(&completion::signatureAt) signatureAt = nullptr;
    std::vector<completion::Diagnostic> (*diagnostics)(const QString& text,
                                                       const std::optional<completion::Names>& names) = nullptr;
    QString editorName;
    bool submitsOnShiftEnter = false;
};

} // namespace millrace::ui
