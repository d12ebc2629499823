#pragma once

#include "ui/kit/theme/icons.h"

#include <QLabel>

/// Labels of text and of icons. A `look` is as for `setLook`.
namespace millrace::ui {

/// Never reads its text as markup.
QLabel* plainLabel(const QString& text, const char* look = "");
QLabel* wrappedLabel(const QString& text, const char* look = "");

/// The heading of a pane.
QLabel* paneTitle(const QString& text);

/// Tool tips guess whether their text is markup, so plain text has to be escaped for them.
QString plainToolTip(const QString& text);

/// An icon on its own.
class GlyphLabel : public QWidget {
public:
    explicit GlyphLabel(Glyph glyph = {}, int side = iconSize);

    void setGlyph(const Glyph& glyph);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Glyph glyph_;
};

/// One line of plain text that gives way with an ellipsis rather than widening its pane.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* look = "");

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace millrace::ui
