#include "ui/kit/widgets/row_list.h"

#include "ui/kit/widgets/labels.h"

#include <QKeyEvent>
#include <QPainter>

#include <ranges>

namespace millrace::ui {
namespace {

constexpr int lineHeight = 28;
constexpr int detailHeight = 16;
constexpr int badgeSize = 14;

void paintBackground(QPainter& painter, const QStyleOptionViewItem& option) {
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    const bool focused =
        option.state.testFlag(QStyle::State_HasFocus) && option.state.testFlag(QStyle::State_KeyboardFocusChange);
    if (!selected && !focused && !option.state.testFlag(QStyle::State_MouseOver)) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(focused ? QPen(color(Tone::Accent)) : QPen(Qt::NoPen));
    painter.setBrush(color(selected ? Tone::AccentSoft : Tone::Hover));
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -0.5), 6, 6);
}

void paintText(QPainter& painter, const QRect& area, const QString& text, Tone tone, Qt::TextElideMode elision) {
    painter.setPen(color(tone));
    painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, elision, area.width()));
}

} // namespace

QString Row::description() const {
    QStringList lines{hint};
    for (const Badge& badge : badges) {
        lines << badge.meaning;
    }
    lines.removeAll(QString());
    return lines.join('\n');
}

void RowDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const auto entry = index.data(rowRole).value<Row>();
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    painter->save();
    paintBackground(*painter, option);

    QRect line(option.rect.left() + gap, option.rect.top(), option.rect.width() - (2 * gap), lineHeight);
    Glyph glyph = entry.glyph;
    if (selected && glyph.tone == Tone::Muted) {
        glyph.tone = Tone::Accent;
    }
    paintGlyph(*painter, {line.left(), line.top(), iconSize, lineHeight}, glyph);
    line.setLeft(line.left() + iconSize + gap);

    painter->setFont(smallFont());
    const QRect below(line.left(), line.bottom() - 4, line.width(), detailHeight);
    paintText(*painter, below, entry.detail, Tone::Muted, Qt::ElideMiddle);
    if (entry.share) {
        const QRectF track(below.left(), below.bottom() + 2, below.width(), 3);
        painter->fillRect(track, color(selected ? Tone::Surface : Tone::Hover));
        painter->fillRect(track.adjusted(0, 0, std::round(track.width() * (std::min(*entry.share, 1.0) - 1)), 0),
                          color(Tone::Accent));
    }
    if (!entry.trailing.isEmpty()) {
        painter->drawText(line, Qt::AlignRight | Qt::AlignVCenter, entry.trailing);
        line.setRight(line.right() - painter->fontMetrics().horizontalAdvance(entry.trailing) - gap);
    }
    for (const Badge& badge : std::views::reverse(entry.badges)) {
        paintGlyph(*painter, {line.right() + 1 - badgeSize, line.top(), badgeSize, lineHeight}, badge.glyph);
        line.setRight(line.right() - badgeSize - (gap / 2));
    }

    QFont font = option.font;
    font.setWeight(selected ? QFont::Medium : QFont::Normal);
    painter->setFont(font);
    paintText(*painter, line, entry.text, glyph.tone == Tone::Faint ? Tone::Muted : Tone::Text, Qt::ElideRight);
    painter->restore();
}

QSize RowDelegate::sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const {
    const auto entry = index.data(rowRole).value<Row>();
    return {12 * gap, lineHeight + (entry.detail.isEmpty() ? 0 : detailHeight + 2) + (entry.share ? 2 : 0)};
}

class RowList::Model : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    const std::vector<Row>& rows() const { return rows_; }

    /// Keeps the selection and the scroll position while the keys stay the same.
    void setRows(std::vector<Row> rows) {
        if (rows == rows_) {
            return;
        }
        if (std::ranges::equal(rows, rows_, {}, &Row::key, &Row::key)) {
            const auto isTall = [](const Row& each) { return !each.detail.isEmpty(); };
            const bool keepsHeights = std::ranges::equal(rows, rows_, {}, isTall, isTall);
            if (!keepsHeights) {
                emit layoutAboutToBeChanged();
            }
            rows_ = std::move(rows);
            if (!keepsHeights) {
                emit layoutChanged();
            }
            emit dataChanged(index(0), index(static_cast<int>(rows_.size()) - 1));
            return;
        }
        beginResetModel();
        rows_ = std::move(rows);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }

    QVariant data(const QModelIndex& at, int role) const override {
        if (!at.isValid()) {
            return {};
        }
        const Row& entry = rows_.at(at.row());
        switch (role) {
        case Qt::DisplayRole:
            return entry.text;
        case Qt::ToolTipRole:
            return plainToolTip((entry.text + '\n' + entry.description()).trimmed());
        case Qt::AccessibleDescriptionRole:
            return QStringList{entry.detail, entry.trailing, entry.description()}.join(' ').trimmed();
        case rowRole:
            return QVariant::fromValue(entry);
        default:
            return {};
        }
    }

private:
    std::vector<Row> rows_;
};

RowList::RowList(const QString& name) : model_(new Model(this)) {
    setAccessibleName(name);
    QListView::setModel(model_);
    setItemDelegate(new RowDelegate(this));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setViewportMargins(gap, 0, gap, 0);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListView::clicked, this, &RowList::choose);
}

const std::vector<Row>& RowList::rows() const {
    return model_->rows();
}

void RowList::setRows(std::vector<Row> rows) {
    model_->setRows(std::move(rows));
}

void RowList::setCurrentKey(const QString& key) {
    const auto found = std::ranges::find(rows(), key, &Row::key);
    setCurrentIndex(model_->index(static_cast<int>(found - rows().begin())));
}

void RowList::keyPressEvent(QKeyEvent* event) {
    const QModelIndex before = currentIndex();
    QListView::keyPressEvent(event);
    if (currentIndex() != before || event->key() == Qt::Key_Return || event->key() == Qt::Key_Space) {
        choose(currentIndex());
    }
}

void RowList::choose(const QModelIndex& index) {
    if (index.isValid()) {
        const QString key = rows().at(index.row()).key; // A copy, since a receiver may replace the rows.
        emit chosen(key);
    }
}

} // namespace millrace::ui
