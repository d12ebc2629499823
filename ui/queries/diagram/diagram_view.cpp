#include "ui/queries/diagram/diagram_view.h"

#include "model/wording.h"
#include "ui/document/destination_label.h"
#include "ui/document/query_statuses.h"
#include "ui/kit/theme/status_style.h"
#include "ui/kit/widgets/labels.h"
#include "ui/queries/query_commands.h"

#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QPainterPath>
#include <QScrollBar>

#include <limits>

namespace millrace::ui {
namespace {

constexpr double zoomStep = 1.15;

QPainterPath pathOf(const QPolygon& route) {
    QPainterPath path(route.front());
    for (qsizetype at = 0; at < route.size(); at += 2) {
        const QPointF from = route[at];
        const QPointF to = route[at + 1];
        const QPointF bend(std::max(std::abs(to.x() - from.x()) / 2, 3.0 * gap), 0);
        path.lineTo(from);
        path.cubicTo(from + bend, to - bend, to);
    }
    const QPointF tip = route.back();
    path.moveTo(tip + QPointF(-5, -4));
    path.lineTo(tip);
    path.lineTo(tip + QPointF(-5, 4));
    return path;
}

QString detailOf(const Dataflow& dataflow, const Query& query) {
    if (query.role != Query::Role::Data) {
        return query.parameter ? QObject::tr("Parameter") : QObject::tr("Function");
    }
    return query.destinations.empty() ? countText(std::ssize(query.steps), QObject::tr("step"), QObject::tr("steps"))
                                      : labelOf(dataflow, query.destinations.front(), query.name).place;
}

} // namespace

DiagramView::DiagramView(Document& document, const QueryStatuses& statuses, QueryCommands& commands)
    : document_(document), statuses_(statuses), commands_(commands), model_(new QStandardItemModel(0, 1, this)) {
    setAccessibleName(tr("Diagram"));
    setFrameShape(NoFrame);
    setMinimumHeight(25 * gap); // Three boxes, also once a refresh brings up the timeline.
    setModel(model_);
    setItemDelegate(new RowDelegate(this));
    setEditTriggers(NoEditTriggers);
    setSelectionMode(NoSelection);
    commands.addKeysTo(*this, [this] { return currentIndex().isValid(); });
    connect(this, &QAbstractItemView::clicked, this, &DiagramView::choose);
    connect(&statuses_, &QueryStatuses::changed, this, &DiagramView::showQueries);
    connect(&document_, &Document::selectionChanged, this, &DiagramView::showSelection);
}

void DiagramView::showQueries() {
    if (!isVisible()) {
        return;
    }
    const Dataflow& dataflow = document_.dataflow();
    updateGeometries();
    model_->setRowCount(static_cast<int>(layout_.boxes.size()));
    for (int box = 0; box < model_->rowCount(); ++box) {
        const Row entry = rowOf(dataflow.query(layout_.boxes[box].query));
        const QModelIndex index = model_->index(box, 0);
        if (index.data(rowRole).value<Row>() != entry) {
            const QString description = (entry.detail + '\n' + entry.description()).trimmed();
            model_->setItemData(index, {{Qt::DisplayRole, entry.text},
                                        {Qt::ToolTipRole, plainToolTip(entry.text + '\n' + description)},
                                        {Qt::AccessibleDescriptionRole, description},
                                        {rowRole, QVariant::fromValue(entry)}});
        }
    }
    showSelection();
}

Row DiagramView::rowOf(const Query& query) const {
    Row entry = statuses_.rowOf(query);
    entry.detail = detailOf(document_.dataflow(), query);
    if (const std::optional<QueryProgress> progress = statuses_.progressOf(query.name)) {
        entry.glyph = statusGlyph(progress->status);
        const bool isTimed = progress->durationMs() > 0 &&
                             (progress->status == Status::Succeeded || progress->status == Status::Running);
        entry.detail = isTimed ? durationText(progress->durationMs()) : statusText(progress->status);
        entry.hint = (statusText(progress->status) + '\n' + entry.hint).trimmed();
        entry.share = isTimed ? std::optional(progress->durationMs() / statuses_.longestMs()) : std::nullopt;
        if (progress->rows > 0) {
            entry.detail += " · " + countText(progress->rows, tr("row"), tr("rows"));
        }
    }
    return entry;
}

void DiagramView::showSelection() {
    const auto found = std::ranges::find(layout_.boxes, document_.selection().query, &diagram::Box::query);
    setCurrentIndex(model_->index(static_cast<int>(found - layout_.boxes.begin()), 0));
    viewport()->update();
}

void DiagramView::choose(const QModelIndex& index) {
    if (index.isValid()) {
        commands_.setSelected({});
        document_.selectQuery(index.data().toString());
    }
}

void DiagramView::updateGeometries() {
    // The width leaves room for a scroll bar, so that its coming does not rearrange the boxes.
    const int room = qRound((width() - verticalScrollBar()->sizeHint().width()) / zoom_);
    if (isVisible() && (laidOutText_ != document_.dataflow().document() || laidOutWidth_ != room)) {
        laidOutText_ = document_.dataflow().document();
        laidOutWidth_ = room;
        layout_ = diagram::layOut(document_.dataflow(), room);
        viewport()->update();
    }
    const QSize beyond = (layout_.size * zoom_) - viewport()->size();
    horizontalScrollBar()->setRange(0, std::max(0, beyond.width()));
    verticalScrollBar()->setRange(0, std::max(0, beyond.height()));
    horizontalScrollBar()->setPageStep(viewport()->width());
    verticalScrollBar()->setPageStep(viewport()->height());
    horizontalScrollBar()->setSingleStep(3 * gap);
    verticalScrollBar()->setSingleStep(3 * gap);
    QAbstractItemView::updateGeometries();
}

QTransform DiagramView::toViewport() const {
    return QTransform::fromTranslate(-horizontalOffset(), -verticalOffset()).scale(zoom_, zoom_);
}

int DiagramView::horizontalOffset() const {
    return horizontalScrollBar()->value();
}

int DiagramView::verticalOffset() const {
    return verticalScrollBar()->value();
}

QRect DiagramView::visualRect(const QModelIndex& index) const {
    const bool exists = index.isValid() && index.row() < std::ssize(layout_.boxes);
    return exists ? toViewport().mapRect(layout_.boxes[index.row()].area) : QRect();
}

QModelIndex DiagramView::indexAt(const QPoint& point) const {
    const QPoint at = toViewport().inverted().map(point);
    const auto found =
        std::ranges::find_if(layout_.boxes, [at](const diagram::Box& box) { return box.area.contains(at); });
    return model_->index(static_cast<int>(found - layout_.boxes.begin()), 0);
}

void DiagramView::scrollTo(const QModelIndex& index, ScrollHint /*hint*/) {
    if (!index.isValid()) {
        return;
    }
    const QRect area = visualRect(index).marginsAdded({gap, gap, gap, gap});
    const auto reveal = [](QScrollBar* bar, int begin, int end, int room) {
        bar->setValue(bar->value() + std::min(begin, std::max(0, end - room)));
    };
    reveal(horizontalScrollBar(), area.left(), area.right(), viewport()->width());
    reveal(verticalScrollBar(), area.top(), area.bottom(), viewport()->height());
}

/// An arrow key goes to the nearest box in its direction, where straying from that direction counts double.
QModelIndex DiagramView::moveCursor(CursorAction action, Qt::KeyboardModifiers /*modifiers*/) {
    const QPoint way((action == MoveRight) - (action == MoveLeft), (action == MoveDown) - (action == MoveUp));
    QModelIndex nearest = currentIndex().isValid() ? currentIndex() : model_->index(0, 0);
    const QPoint from = visualRect(nearest).center();
    int least = std::numeric_limits<int>::max();
    for (int box = 0; box < model_->rowCount(); ++box) {
        const QPoint offset = visualRect(model_->index(box, 0)).center() - from;
        const int ahead = QPoint::dotProduct(offset, way);
        if (const int distance = (2 * offset.manhattanLength()) - ahead; ahead > 0 && distance < least) {
            least = distance;
            nearest = model_->index(box, 0);
        }
    }
    return nearest;
}

/// The document keeps the selection.
void DiagramView::setSelection(const QRect& /*area*/, QItemSelectionModel::SelectionFlags /*flags*/) {}

QRegion DiagramView::visualRegionForSelection(const QItemSelection& /*selection*/) const {
    return viewport()->rect();
}

void DiagramView::showEvent(QShowEvent* event) {
    QAbstractItemView::showEvent(event);
    showQueries();
    scrollTo(currentIndex());
}

void DiagramView::paintEvent(QPaintEvent* event) {
    QPainter painter(viewport());
    painter.fillRect(event->rect(), color(Tone::Window));
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setTransform(toViewport());
    const QRect visible = toViewport().inverted().mapRect(event->rect()).marginsAdded({gap, gap, gap, gap});
    paintLinks(painter, visible);
    for (int box = 0; box < std::ssize(layout_.boxes); ++box) {
        if (layout_.boxes[box].area.intersects(visible)) {
            paintBox(painter, box);
        }
    }
}

/// Those of the selected query stand out, and come last so that none is drawn over them.
void DiagramView::paintLinks(QPainter& painter, const QRect& visible) const {
    const QString& selected = document_.selection().query;
    for (const bool marked : {false, true}) {
        const QPen pen(color(marked ? Tone::Accent : Tone::Faint), marked ? 1.5 : 1);
        for (const diagram::Link& link : layout_.links) {
            const bool touches = layout_.boxes[link.from].query == selected || layout_.boxes[link.to].query == selected;
            if (touches == marked && link.route.boundingRect().intersects(visible)) {
                painter.strokePath(pathOf(link.route), pen);
            }
        }
    }
}

void DiagramView::paintBox(QPainter& painter, int box) const {
    const auto& [query, area] = layout_.boxes[box];
    const bool selected = query == document_.selection().query;
    const std::optional<QueryProgress> progress = statuses_.progressOf(query);
    const bool alerts = progress && (progress->status == Status::Running || progress->status == Status::Failed);
    const Tone edge = selected ? Tone::Accent : Tone::Border;
    painter.setPen(alerts ? QPen(color(statusGlyph(progress->status).tone), 2) : QPen(color(edge)));
    painter.setBrush(color(selected ? Tone::AccentSoft : Tone::Surface));
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), gap, gap);

    QStyleOptionViewItem option;
    option.font = font();
    option.rect = area.adjusted(2, 1, -2, -1);
    itemDelegate()->paint(&painter, option, model_->index(box, 0));
}

void DiagramView::zoomBy(double factor) {
    const QPointF middle = QRectF(viewport()->rect()).center();
    const QPointF kept = toViewport().inverted().map(middle);
    zoom_ = std::clamp(zoom_ * factor, 0.25, 2.0);
    updateGeometries();
    const QPoint offset = ((kept * zoom_) - middle).toPoint();
    horizontalScrollBar()->setValue(offset.x());
    verticalScrollBar()->setValue(offset.y());
    viewport()->update();
}

void DiagramView::keyPressEvent(QKeyEvent* event) {
    const QModelIndex before = currentIndex();
    if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Equal || event->key() == Qt::Key_Minus) {
        zoomBy(event->key() == Qt::Key_Minus ? 1 / zoomStep : zoomStep);
    } else if (event->key() == Qt::Key_0 && event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomBy(1 / zoom_);
    } else {
        QAbstractItemView::keyPressEvent(event);
    }
    if (currentIndex() != before) {
        choose(currentIndex());
    }
}

void DiagramView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testFlag(Qt::ControlModifier)) {
        zoomBy(std::pow(zoomStep, event->angleDelta().y() / 120.0));
    } else {
        QAbstractItemView::wheelEvent(event);
    }
}

void DiagramView::mousePressEvent(QMouseEvent* event) {
    dragAnchor_ = event->pos() + QPoint(horizontalOffset(), verticalOffset());
    QAbstractItemView::mousePressEvent(event);
}

void DiagramView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::NoButton) {
        horizontalScrollBar()->setValue(dragAnchor_.x() - event->pos().x());
        verticalScrollBar()->setValue(dragAnchor_.y() - event->pos().y());
    }
}

void DiagramView::contextMenuEvent(QContextMenuEvent* event) {
    const QModelIndex index = event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()) : currentIndex();
    const QString query = index.data().toString();
    choose(index);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (index.isValid() && query == document_.selection().query) {
        commands_.fillQueryMenu(*menu);
    } else {
        commands_.fillBlankMenu(*menu);
    }
    menu->popup(event->globalPos());
}

} // namespace millrace::ui
