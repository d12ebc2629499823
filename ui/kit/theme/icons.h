#pragma once

#include "ui/kit/theme/theme.h"

#include <QIcon>

namespace millrace::ui {

inline constexpr int iconSize = 16;

/// A line icon from a list in resources/icons, and its colour.
struct Glyph {
    QString name;
    Tone tone = Tone::Muted;

    bool operator==(const Glyph&) const = default;
};

/// Takes its colour when it is painted, so it follows the theme.
QIcon icon(const Glyph& glyph);

void paintGlyph(QPainter& painter, const QRect& area, const Glyph& glyph);

/// Whether it writes SVG or PDF, where a picture or a pattern of pixels would blur.
bool isVector(const QPainter& painter);

} // namespace millrace::ui
