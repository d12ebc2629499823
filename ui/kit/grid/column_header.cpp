#include "ui/kit/grid/column_header.h"

#include "model/wording.h"
#include "ui/kit/grid/preview_model.h"
#include "ui/kit/theme/icons.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace millrace::ui {
namespace {

constexpr int titleHeight = 4 * gap;
constexpr int qualityHeight = 4;
constexpr int distributionHeight = 28;
constexpr int buttonSide = 3 * gap;
constexpr int inset = gap / 2;

void paintQuality(QPainter& painter, const QRect& area, const ColumnProfile& profile) {
    constexpr int thinnest = 4; // One error in a thousand rows must still show.
    painter.fillRect(area, color(profile.valid() > 0 ? Tone::Accent : Tone::Rule));
    QRect rest = area;
    for (const auto& [count, tone] : {std::pair(profile.errors, Tone::Danger), {profile.empty, Tone::Faint}}) {
        if (count == 0) {
            continue;
        }
        const bool last = profile.valid() == 0 && (tone == Tone::Faint || profile.empty == 0);
        const auto share = static_cast<int>(area.width() * count / profile.rows);
        const int width = last ? rest.width() : std::max(thinnest, std::min(share, rest.width() - thinnest));
        const QRect part(rest.right() - width + 1, area.top(), width, area.height());
        painter.fillRect(part, color(tone));
        if (tone == Tone::Danger) { // Hatched, so that colour is not the only sign.
            painter.fillRect(part, QBrush(color(Tone::Surface), Qt::BDiagPattern));
        }
        rest.setRight(part.left() - 1);
    }
}

void paintDistribution(QPainter& painter, const QRect& area, const ColumnProfile& profile) {
    if (profile.commonest.empty()) {
        return;
    }
    const QString count = countText(profile.distinct) + " distinct";
    QFont font = smallFont();
    font.setWeight(QFont::Normal); // Or it would take the heading's.
    painter.setFont(font);
    painter.setPen(color(Tone::Muted));
    const int room = area.width() - painter.fontMetrics().horizontalAdvance(count) - inset;
    painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(count, Qt::ElideRight, area.width()));

    const int values = static_cast<int>(profile.commonest.size());
    const int pitch = std::clamp(room / values, 4, gap);
    QColor fill = color(Tone::Accent);
    fill.setAlphaF(0.55F);
    for (int at = 0; at < std::min(values, room / pitch); ++at) {
        const qint64 scaled = area.height() * profile.commonest[at].count / profile.commonest.front().count;
        const int height = std::max(1, static_cast<int>(scaled));
        painter.fillRect(area.left() + (at * pitch), area.bottom() + 1 - height, pitch - 1, height, fill);
    }
}

} // namespace

ColumnHeader::ColumnHeader(const PreviewModel& model, const QStringList& selected)
    : QHeaderView(Qt::Horizontal), model_(model), selected_(selected) {
    setAccessibleName(tr("Columns"));
    setMinimumSectionSize(7 * gap);
    setMouseTracking(true);
    QFont heading = font();
    heading.setWeight(QFont::DemiBold);
    heading.setStyleStrategy(QFont::PreferNoShaping);
    setFont(heading);
}

void ColumnHeader::setEditing(Editing editing) {
    editing_ = editing;
    viewport()->update();
}

void ColumnHeader::setShowsDistribution(bool shows) {
    showsDistribution_ = shows;
    emit geometriesChanged();
}

void ColumnHeader::setFiltered(const QStringList& columns) {
    filtered_ = columns;
    viewport()->update();
}

Editing ColumnHeader::editing() const {
    return model_.preview().shape == Preview::Shape::Table ? editing_ : Editing::None;
}

QRect ColumnHeader::area(int column, Part part) const {
    const Preview::Shape shape = model_.preview().shape;
    const bool profiled = shape == Preview::Shape::Table || shape == Preview::Shape::List;
    const int left = sectionViewportPosition(column);
    const int width = sectionSize(column) - 1;
    const int button = editing() == Editing::All ? buttonSide : 0;
    switch (part) {
    case Part::Type:
        return {left + inset, inset, buttonSide, buttonSide};
    case Part::Name:
        return {left + inset + buttonSide + 2, inset, width - buttonSide - button - (2 * inset) - 2, buttonSide};
    case Part::Button:
        return {left + width - inset - button, inset, button, buttonSide};
    case Part::Quality:
        return {left + 1, titleHeight - 1, profiled ? width - 2 : 0, qualityHeight};
    case Part::Distribution:
        break;
    }
    return {left + gap, titleHeight + qualityHeight + inset, profiled && showsDistribution_ ? width - (2 * gap) : 0,
            distributionHeight - (2 * inset) - 2};
}

int ColumnHeader::widthFor(int column) const {
    const int name = fontMetrics().horizontalAdvance(model_.preview().columns.at(column).name);
    const int furniture = sectionSize(column) - area(column, Part::Name).width();
    return std::max(name + furniture + gap, (showsDistribution_ ? 16 : 11) * gap);
}

QSize ColumnHeader::sizeHint() const {
    const int quality = area(0, Part::Quality).width() == 0 ? 0 : qualityHeight;
    return {0, titleHeight + quality + (quality > 0 && showsDistribution_ ? distributionHeight : 0)};
}

bool ColumnHeader::isSelected(int column) const {
    return selected_.contains(model_.preview().columns.at(column).name);
}

void ColumnHeader::paintButton(QPainter& painter, const QRect& area, const QString& glyph, bool accented) const {
    if (area == hovered_) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(color(Tone::Border));
        painter.drawRoundedRect(area, inset, inset);
        painter.restore();
    }
    paintGlyph(painter, area.adjusted(inset, inset, -inset, -inset), {glyph, accented ? Tone::Accent : Tone::Muted});
}

void ColumnHeader::paintSection(QPainter* painter, const QRect& rect, int column) const {
    const PreviewColumn& heading = model_.preview().columns.at(column);
    painter->fillRect(rect, color(isSelected(column) ? Tone::AccentSoft : Tone::Surface));
    painter->fillRect(rect.right(), rect.top(), 1, rect.height(), color(Tone::Rule));
    painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, color(Tone::Border));

    paintButton(*painter, area(column, Part::Type), typeGlyph(heading.type).name, false);
    const QRect name = area(column, Part::Name);
    painter->setFont(font());
    painter->setPen(color(Tone::Text));
    painter->drawText(name, Qt::AlignVCenter | Qt::TextSingleLine,
                      fontMetrics().elidedText(heading.name, Qt::ElideRight, name.width()));
    if (const QRect button = area(column, Part::Button); !button.isEmpty()) {
        const bool expands = heading.nested != PreviewColumn::Nested::None;
        paintButton(*painter, button,
                    expands                    ? "unfold-horizontal"
                    : isFiltered(heading.name) ? "funnel"
                                               : "chevron-down",
                    expands || isFiltered(heading.name));
    }
    if (const QRect quality = area(column, Part::Quality); !quality.isEmpty()) {
        paintQuality(*painter, quality, heading.profile);
    }
    if (const QRect distribution = area(column, Part::Distribution); !distribution.isEmpty()) {
        paintDistribution(*painter, distribution, heading.profile);
    }
}

void ColumnHeader::paintEvent(QPaintEvent* event) {
    QHeaderView::paintEvent(event);
    if (dropBefore_ >= 0) {
        const int x = dropBefore_ < count() ? sectionViewportPosition(dropBefore_) : length() - offset();
        QPainter(viewport()).fillRect(std::max(0, x - 2), 0, 3, height(), color(Tone::Accent));
    }
}

bool ColumnHeader::isOnGrip(QPoint at) const {
    const int grip = style()->pixelMetric(QStyle::PM_HeaderGripMargin, nullptr, this);
    return at.x() >= grip && logicalIndexAt(at.x() - grip) != logicalIndexAt(at.x() + grip);
}

QRect ColumnHeader::buttonAt(QPoint at) const {
    const int column = logicalIndexAt(at);
    for (const Part part : {Part::Type, Part::Button}) {
        if (column >= 0 && editing() != Editing::None && area(column, part).contains(at)) {
            return area(column, part);
        }
    }
    return {};
}

void ColumnHeader::mousePressEvent(QMouseEvent* event) {
    const int column = logicalIndexAt(event->pos());
    press_ = {};
    if (column < 0 || isOnGrip(event->pos())) {
        QHeaderView::mousePressEvent(event);
    } else if (event->button() == Qt::LeftButton) {
        press_ = {column, event->pos(), isSelected(column) && event->modifiers() == Qt::NoModifier};
        if (!press_.pickPending) {
            emit picked(column, event->modifiers());
        }
    }
}

void ColumnHeader::mouseMoveEvent(QMouseEvent* event) {
    const QPoint at = event->pos();
    const bool pressed = press_.column >= 0 && event->buttons().testFlag(Qt::LeftButton);
    if (!pressed) {
        QHeaderView::mouseMoveEvent(event);
        if (std::exchange(hovered_, buttonAt(at)) != hovered_) {
            viewport()->update();
        }
        return;
    }
    const bool far = std::abs(at.x() - press_.at.x()) >= QApplication::startDragDistance();
    if (editing() == Editing::All && (far || dropBefore_ >= 0)) {
        if (auto* view = qobject_cast<QAbstractScrollArea*>(parentWidget())) {
            const int beyond = at.x() - std::clamp(at.x(), 2 * gap, std::max(2 * gap, width() - (2 * gap)));
            view->horizontalScrollBar()->setValue(view->horizontalScrollBar()->value() + beyond);
        }
        const int x = std::clamp(at.x(), 0, width());
        const int under = logicalIndexAt(x);
        const bool after = under >= 0 && x > sectionViewportPosition(under) + (sectionSize(under) / 2);
        dropBefore_ = under < 0 ? count() : under + (after ? 1 : 0);
        viewport()->setCursor(Qt::ClosedHandCursor);
        viewport()->update();
    }
}

void ColumnHeader::mouseReleaseEvent(QMouseEvent* event) {
    const Press press = std::exchange(press_, {});
    const int before = std::exchange(dropBefore_, -1);
    viewport()->unsetCursor();
    viewport()->update();
    if (press.column < 0 || press.column >= count()) {
        QHeaderView::mouseReleaseEvent(event);
        return;
    }
    if (before >= 0) {
        emit droppedBefore(std::min(before, count()));
        return;
    }
    const QRect button = buttonAt(press.at);
    const bool onType = button == area(press.column, Part::Type);
    if (press.pickPending && !onType) { // The type menu applies to all selected columns.
        emit picked(press.column, Qt::NoModifier);
    }
    if (button.contains(event->pos()) && event->modifiers() == Qt::NoModifier) {
        emit(this->*(onType ? &ColumnHeader::typeClicked : &ColumnHeader::buttonClicked))(press.column);
    }
}

void ColumnHeader::mouseDoubleClickEvent(QMouseEvent* event) {
    const int column = logicalIndexAt(event->pos());
    if (column < 0 || isOnGrip(event->pos())) {
        QHeaderView::mouseDoubleClickEvent(event);
    } else if (buttonAt(event->pos()).isEmpty() && event->modifiers() == Qt::NoModifier) {
        emit nameDoubleClicked(column);
    } else {
        mousePressEvent(event);
    }
}

void ColumnHeader::leaveEvent(QEvent* event) {
    hovered_ = {};
    viewport()->update();
    QHeaderView::leaveEvent(event);
}

} // namespace millrace::ui
