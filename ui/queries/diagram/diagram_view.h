#pragma once

#include "ui/kit/widgets/row_list.h"
#include "ui/queries/diagram/layout.h"

#include <QAbstractItemView>
#include <QStandardItemModel>

namespace millrace::ui {

class Document;
class QueryCommands;
class QueryStatuses;

/// The queries as boxes, joined to those that they use and marked with how they fare in a refresh.
/// It is an item view, with a row for each box, so that keys, tool tips and screen readers work as in a list.
class DiagramView : public QAbstractItemView {
public:
    DiagramView(Document& document, const QueryStatuses& statuses, QueryCommands& commands);

    QRect visualRect(const QModelIndex& index) const override;
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;
    QModelIndex indexAt(const QPoint& point) const override;

protected:
    QModelIndex moveCursor(CursorAction action, Qt::KeyboardModifiers modifiers) override;
    int horizontalOffset() const override;
    int verticalOffset() const override;
    bool isIndexHidden(const QModelIndex& /*index*/) const override { return false; }
    void setSelection(const QRect& area, QItemSelectionModel::SelectionFlags flags) override;
    QRegion visualRegionForSelection(const QItemSelection& selection) const override;
    void updateGeometries() override;

    void showEvent(QShowEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void showQueries();
    void showSelection();
    void choose(const QModelIndex& index);
    Row rowOf(const Query& query) const;
    void zoomBy(double factor);
    QTransform toViewport() const;
    void paintLinks(QPainter& painter, const QRect& visible) const;
    void paintBox(QPainter& painter, int box) const;

    Document& document_;
    const QueryStatuses& statuses_;
    QueryCommands& commands_;
    QStandardItemModel* model_;
    diagram::Layout layout_;
    syntax::DocumentPtr laidOutText_;
    int laidOutWidth_ = 0;
    double zoom_ = 1;
    QPoint dragAnchor_; ///< The point of the diagram that a drag keeps under the pointer.
};

} // namespace millrace::ui
