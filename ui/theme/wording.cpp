#include "ui/theme/wording.h"

namespace millrace::ui {

QString engineText(EngineUsed engine) {
    return engine == EngineUsed::FastCopy ? "Fast copy" : capitalized(toString(engine));
}

QString statusText(Status status) {
    return capitalized(toString(status));
}

Glyph statusGlyph(Status status) {
    switch (status) {
    case Status::Waiting:
        return {"clock", Tone::Muted};
    case Status::Running:
        return {"circle-play", Tone::Accent};
    case Status::Succeeded:
        return {"circle-check", Tone::Success};
    case Status::Failed:
        return {"circle-x", Tone::Danger};
    case Status::Cancelled:
        return {"ban", Tone::Muted};
    case Status::Interrupted:
        return {"unplug", Tone::Warning};
    case Status::Skipped:
        return {"skip-forward", Tone::Warning};
    case Status::Unchanged:
        return {"equal", Tone::Muted};
    }
    return {};
}

Tone changeTone(double beforeMs, double afterMs) {
    const double noise = std::max(20.0, 0.05 * beforeMs);
    return afterMs > beforeMs + noise ? Tone::Danger : afterMs < beforeMs - noise ? Tone::Success : Tone::Muted;
}

QString printable(QString text) {
    const auto isControl = [](QChar each) { return each.category() == QChar::Other_Control || each.isNonCharacter(); };
    if (std::ranges::any_of(std::as_const(text), isControl)) {
        std::ranges::replace_if(text, isControl, QChar(' '));
    }
    return text;
}

} // namespace millrace::ui
