#include "ui/kit/widgets/labels.h"

#include <QPainter>
#include <algorithm>

namespace millrace::ui {

QLabel* plainLabel(const QString& text, const char* look) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setLook(label, look);
    return label;
}

QLabel* wrappedLabel(const QString& text, const char* look) {
    QLabel* label = plainLabel(text, look);
    label->setWordWrap(true);
    return label;
}

QLabel* paneTitle(const QString& text) {
    QLabel* label = plainLabel(text, "caption");
    label->setContentsMargins(2 * gap, 0, gap, 0);
    label->setIndent(0);
    label->setFixedHeight(4 * gap);
    return label;
}

QString plainToolTip(const QString& text) {
    constexpr qsizetype longest = 2000;
    constexpr qsizetype longestUnwrapped = 80;
    if (text.isEmpty()) {
        return {};
    }
    const QStringList lines = text.split('\n');
    const bool wraps = std::ranges::any_of(lines, [](const QString& line) { return line.size() > longestUnwrapped; });
    const QString shown = text.size() > longest ? text.left(longest) + "…" : text;
    return QString("<p style='white-space:%1'>%2</p>").arg(wraps ? "pre-wrap" : "pre", shown.toHtmlEscaped());
}

GlyphLabel::GlyphLabel(Glyph glyph, int side) : glyph_(std::move(glyph)) {
    setFixedSize(side, side);
}

void GlyphLabel::setGlyph(const Glyph& glyph) {
    glyph_ = glyph;
    update();
}

void GlyphLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintGlyph(painter, rect(), glyph_);
}

ElidedLabel::ElidedLabel(const char* look) {
    setTextFormat(Qt::PlainText);
    setLook(this, look);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const QRect area = contentsRect();
    painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(text(), Qt::ElideRight, area.width() + 1));
}

} // namespace millrace::ui
