#pragma once

#include <QColor>
#include <QFont>

#include <cstdint>

class QWidget;

namespace millrace::ui {

enum class Theme : std::uint8_t { Light, Dark };

/// A colour of resources/themes/palette.json, which each theme gives a value.
enum class Tone : std::uint8_t {
    Window,
    Surface,
    Hover,
    Rule,
    Border,
    Text,
    Muted,
    Faint,
    Accent,
    AccentHover,
    AccentSoft,
    OnAccent,
    Success,
    Warning,
    Danger,
    DangerSoft,
    Blue,
    Violet,
    Critical,
};

/// The unit of every margin and gap, in pixels.
inline constexpr int gap = 8;

/// Restyles the application. Widgets that keep colours of their own get a StyleChange event.
void applyTheme(Theme theme);
Theme currentTheme();

QColor color(Tone tone);

/// A style sheet with each tone, such as `@accent`, replaced by its colour.
QString withColors(QString sheet);

/// A `look` is a name that a style sheet in resources/themes styles.
void setLook(QWidget* widget, const char* look);

QFont codeFont();
QFont smallFont();

} // namespace millrace::ui
