#include "ui/theme/controls.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QPointer>
#include <QSplitter>
#include <QStyleOption>
#include <QTableView>
#include <QToolButton>

namespace millrace::ui {
namespace {

constexpr auto arrowRoom = "   ";

/// Qt sets text hard against its icon in these two, and no style sheet can part them.
class SpacedToolButton : public QToolButton {
public:
    QSize sizeHint() const override {
        const bool arrow =
            toolButtonStyle() != Qt::ToolButtonIconOnly && (menu() != nullptr || defaultAction()->menu() != nullptr);
        return QToolButton::sizeHint() + QSize(arrow ? fontMetrics().horizontalAdvance(arrowRoom) : 0, 0);
    }

protected:
    // Qt misses that the pointer has left if the button's menu opens a dialog.
    void mousePressEvent(QMouseEvent* event) override {
        const QPointer alive(this);
        QToolButton::mousePressEvent(event);
        if (alive && !rect().contains(mapFromGlobal(QCursor::pos()))) {
            setAttribute(Qt::WA_UnderMouse, false);
            update();
        }
    }

    void initStyleOption(QStyleOptionToolButton* option) const override {
        QToolButton::initStyleOption(option);
        option->text.prepend(' ');
        if (option->features.testFlag(QStyleOptionToolButton::HasMenu)) {
            option->text.append(arrowRoom);
        }
    }
};

class SpacedHeader : public QHeaderView {
public:
    SpacedHeader() : QHeaderView(Qt::Horizontal) { setSectionsClickable(true); }

protected:
    void initStyleOptionForIndex(QStyleOptionHeader* option, int section) const override {
        QHeaderView::initStyleOptionForIndex(option, section);
        option->text.replace('&', "&&"); // A column's name has no mnemonic.
        if (!option->icon.isNull()) {
            option->text.prepend(' ');
        }
    }
};

QBoxLayout* box(QBoxLayout::Direction direction, QWidget* owner, int margin, int spacing) {
    auto* layout = new QBoxLayout(direction, owner);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    return layout;
}

} // namespace

void setLook(QWidget* widget, const char* look) {
    widget->setProperty("look", look);
    widget->setAttribute(Qt::WA_StyledBackground);
    if (widget->testAttribute(Qt::WA_WState_Polished)) {
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
        widget->update();
    }
}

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

QToolButton* toolButton(QAction* action, Qt::ToolButtonStyle style) {
    auto* button = new SpacedToolButton;
    button->setDefaultAction(action);
    button->setObjectName(action->objectName());
    button->setAccessibleName(action->iconText());
    button->setToolButtonStyle(style);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setIconSize({iconSize, iconSize});
    if (style == Qt::ToolButtonIconOnly) {
        setLook(button, "compact");
    }
    return button;
}

QSplitter* splitter(Qt::Orientation orientation) {
    auto* made = new QSplitter(orientation);
    made->setHandleWidth(1);
    made->setChildrenCollapsible(false);
    return made;
}

void styleAsTable(QTableView& table, const QString& accessibleName) {
    table.setAccessibleName(accessibleName);
    table.setHorizontalHeader(new SpacedHeader);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setIconSize({iconSize, iconSize});

    QFont heading = table.font();
    heading.setWeight(QFont::DemiBold);
    QHeaderView* columns = table.horizontalHeader();
    columns->setFont(heading);
    columns->setFixedHeight(4 * gap);
    columns->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    columns->setHighlightSections(false);
    columns->setTextElideMode(Qt::ElideRight);

    QHeaderView* rows = table.verticalHeader();
    rows->setFont(smallFont());
    rows->setSectionResizeMode(QHeaderView::Fixed);
    rows->setDefaultSectionSize(3 * gap);
    rows->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    rows->setHighlightSections(false);
}

QTableView* tableView(const QString& accessibleName) {
    auto* table = new QTableView;
    styleAsTable(*table, accessibleName);
    return table;
}

QBoxLayout* column(QWidget* owner, int margin, int spacing) {
    return box(QBoxLayout::TopToBottom, owner, margin, spacing);
}

QBoxLayout* row(QWidget* owner, int margin, int spacing) {
    return box(QBoxLayout::LeftToRight, owner, margin, spacing);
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
