#pragma once

#include "ui/kit/grid/column_header.h"
#include "ui/kit/grid/preview_model.h"

#include <QTableView>

class QLineEdit;
class QToolButton;

namespace millrace::ui {

/// Shows a preview, and turns the mouse and the keyboard into selections and requests. It changes no data itself.
class PreviewGrid : public QTableView {
    Q_OBJECT

public:
    explicit PreviewGrid(const QString& accessibleName);

    const Preview& preview() const { return model_->preview(); }
    const PreviewCell& cell(const QModelIndex& index) const { return model_->cell(index); }
    ColumnHeader& header() const { return *header_; }
    PreviewModel& cells() const { return *model_; }

    /// Keeps the selected columns, the scroll position and the widths that the user chose, as far as it can.
    void setPreview(Preview preview);
    void setPreview(SharedPreview preview);

    /// As `setPreview`, for more rows of the same table. The selection stays exactly as it is.
    void extend(SharedPreview preview);

    /// Forgets what `setPreview` would keep.
    void clear();

    void setEditing(Editing editing);
    void setShowsDistribution(bool shows);

    /// In the order in which they were selected. A selected cell counts for its column.
    const QStringList& selectedColumns() const { return selected_; }
    void selectColumns(const QStringList& names);

    /// -1 if there is no such column.
    int positionOf(const QString& name) const;

    /// The last column of `next` that is not here, if `next` has more columns than are here. Otherwise -1.
    int lastAddedIn(const Preview& next) const;

    /// The one selected cell, if the grid shows less than all of it.
    QModelIndex abridgedCell() const;

    /// Scrolls sideways until a column is in view.
    void reveal(int column);

    /// Copies the whole preview if nothing is selected.
    void copySelection();
    void startRename(int column);

signals:
    void columnsSelected();
    void cellSelected();

    /// The last rows have come into view, and the preview has more.
    void moreWanted();

    /// These need `Editing::All`, except that `Editing::Types` is enough for the type menu. Points are global.
    void columnMenuRequested(QPoint at);
    void tableMenuRequested(QPoint at);
    void cellMenuRequested(int row, int column, QPoint at);
    void typeMenuRequested(int column, QPoint at);
    void filterRequested(int column, QPoint at);
    void expandRequested(int column, QPoint at);
    void columnRenamed(const QString& from, const QString& to);
    void columnsReordered(const QStringList& order);
    void removeRequested();
    void drillRequested(int row, int column);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void scrollContentsBy(int dx, int dy) override;
    void updateGeometries() override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    int columnCount() const { return model_->columnCount(); }
    const QString& nameOf(int column) const { return preview().columns.at(column).name; }
    QPoint below(int column, ColumnHeader::Part part) const;

    void fitColumns();
    void askForMore();
    void setSelected(const QStringList& names, bool wholeColumns);
    void moveTo(int column);
    void pick(int column, Qt::KeyboardModifiers modifiers);
    void moveSelectedBefore(int column);
    void pressButton(int column);
    bool handleColumnKey(const QKeyEvent& event);
    void requestMenu(const QModelIndex& index, int column, QPoint at);
    void finishRename(bool accept);

    QStringList selected_;
    PreviewModel* model_;
    ColumnHeader* header_;
    QToolButton* corner_;
    QLineEdit* rename_;
    Editing editing_ = Editing::None;
    bool wholeColumns_ = false; ///< The selection was made in the header, and not among the cells.
    bool arranging_ = false;    ///< Then a change of selection or width is not the user's.
    int current_ = 0;           ///< Kept apart from the current index, which a table of no rows does not have.
    int anchor_ = 0;
    int renamed_ = -1;
    QHash<QString, int> chosenWidths_;
};

} // namespace millrace::ui
