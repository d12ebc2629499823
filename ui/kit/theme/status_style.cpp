#include "ui/kit/theme/status_style.h"

#include "model/wording.h"

namespace millrace::ui {

QString engineText(EngineUsed engine) {
    return engine == EngineUsed::FastCopy ? "Fast copy" : capitalized(toString(engine));
}

Glyph engineGlyph(EngineUsed engine) {
    switch (engine) {
    case EngineUsed::FastCopy:
        return {"fast-forward", Tone::Success};
    case EngineUsed::Folded:
        return {"zap", Tone::Accent};
    case EngineUsed::Mixed:
        return {"blend", Tone::Warning};
    case EngineUsed::Cluster:
        return {"network", Tone::Accent};
    case EngineUsed::RowWise:
        break;
    }
    return {"zap-off", Tone::Warning};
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

} // namespace millrace::ui
