#pragma once

#include "ui/kit/widgets/row_list.h"

#include <QHash>
#include <QPointer>

class QLineEdit;
class QMenu;

namespace millrace::ui {

/// A RowList whose rows can be indented, renamed in place and dragged, and whose badges are buttons.
class EditableRows : public RowList {
    Q_OBJECT

public:
    explicit EditableRows(const QString& name);

    /// By key. A row that is not listed has none.
    void setDepths(QHash<QString, int> depths);

    /// Where a row dragged to this point would land: on a row, or else in the gap before one.
    void setDropsOnRows(bool onRows) { dropsOnRows_ = onRows; }

    /// Like `setCurrentKey`, whichever of Ctrl and Shift is held.
    void selectOnly(const QString& key);

    void startRename(const QString& key);

    /// Empty if the row has no badge with this icon.
    QRect badgeRect(int row, const QString& icon) const;

    /// A command for the context menu that also answers to its keys while the list has the focus.
    QAction* addCommand(const QString& text, const QString& icon, const QKeySequence& keys,
                        const std::function<void()>& handler);

signals:
    void renamed(const QString& key, const QString& name);
    void badgeClicked(const QString& key, const QString& icon);

    /// `row` is the number of rows for a drop below the last.
    void dropped(const QString& key, int row);

    /// The row has been chosen first. `row` is -1 below the last one.
    void menuRequested(int row, QMenu* menu);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Delegate;

    /// What the left button went down on.
    struct Press {
        QString key;
        QString badge;
        QPoint at;
    };

    QModelIndex indexOf(const QString& key) const;
    QRect rowRect(int row) const;
    int indentOf(const QModelIndex& index) const;
    QString badgeAt(QPoint point) const;
    int dropRowAt(QPoint point) const;
    void endRename(bool keep);

    QHash<QString, int> depths_;
    bool dropsOnRows_ = false;
    std::optional<Press> press_;
    std::optional<int> dropRow_;
    QPointer<QLineEdit> editor_;
    QString editedKey_;
};

} // namespace millrace::ui
