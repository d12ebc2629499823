#include "ui/kit/grid/cell_delegate.h"

#include "ui/kit/theme/theme.h"

#include <QGlyphRun>
#include <QPainter>
#include <QRawFont>

namespace millrace::ui {
namespace {

struct TabularDigits {
    QGlyphRun glyphs;
    qreal width = 0;
};

/// Qt before 6.7 cannot ask a font for its tabular figures, so each digit is centred in the room of a zero.
TabularDigits inColumns(const QString& text, const QFont& font) {
    const QRawFont raw = QRawFont::fromFont(font);
    QList<quint32> indexes = raw.glyphIndexesForString(text + '0');
    const QList<QPointF> advances = raw.advancesForGlyphIndexes(indexes);
    indexes.removeLast();
    TabularDigits figures;
    QList<QPointF> positions;
    for (qsizetype at = 0; at < indexes.size(); ++at) {
        const qreal room = (text[at].isDigit() ? advances.back() : advances[at]).x();
        positions << QPointF(figures.width + ((room - advances[at].x()) / 2), 0);
        figures.width += room;
    }
    figures.glyphs.setRawFont(raw);
    figures.glyphs.setGlyphIndexes(indexes);
    figures.glyphs.setPositions(positions);
    return figures;
}

/// Only our own words and figures are on the right, so they need no shaping.
bool isOnTheRight(const QModelIndex& index) {
    return (index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0;
}

} // namespace

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const QVariant background = index.data(Qt::BackgroundRole);
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter->fillRect(option.rect, color(Tone::AccentSoft));
    } else if (background.isValid()) {
        painter->fillRect(option.rect, background.value<QColor>());
    }
    painter->save();
    if (option.state.testFlag(QStyle::State_HasFocus)) {
        painter->setPen(color(Tone::Accent));
        painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
    }
    painter->setFont(index.data(Qt::FontRole).value<QFont>());
    painter->setPen(index.data(Qt::ForegroundRole).value<QColor>());

    const QString text = index.data().toString();
    const QFontMetrics metrics = painter->fontMetrics();
    const QRect area = option.rect.adjusted(gap, 0, -gap, 0);
    const int baseline = area.top() + ((area.height() - metrics.height()) / 2) + metrics.ascent();
    const TabularDigits figures = isOnTheRight(index) ? inColumns(text, painter->font()) : TabularDigits();
    if (figures.width > 0 && figures.width <= area.width()) {
        painter->drawGlyphRun(QPointF(area.right() + 1 - figures.width, baseline), figures.glyphs);
    } else {
        painter->drawText(area.left(), baseline, metrics.elidedText(text, Qt::ElideRight, area.width()));
    }
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const {
    const QString text = index.data().toString();
    const auto font = index.data(Qt::FontRole).value<QFont>();
    const qreal width = isOnTheRight(index) ? inColumns(text, font).width : QFontMetricsF(font).horizontalAdvance(text);
    return {qCeil(width) + (2 * gap) + 2, 3 * gap};
}

} // namespace millrace::ui
