#include "ui/queries/editable_rows.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>

namespace millrace::ui {

class EditableRows::Delegate : public RowDelegate {
public:
    explicit Delegate(EditableRows* list) : RowDelegate(list), list_(list) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QStyleOptionViewItem indented = option;
        indented.rect.adjust(list_->indentOf(index), 0, 0, 0);
        RowDelegate::paint(painter, indented, index);
    }

private:
    EditableRows* list_;
};

EditableRows::EditableRows(const QString& name) : RowList(name) {
    setItemDelegate(new Delegate(this));
    setUniformItemSizes(true);
}

void EditableRows::setDepths(QHash<QString, int> depths) {
    depths_ = std::move(depths);
    viewport()->update();
}

void EditableRows::selectOnly(const QString& key) {
    selectionModel()->setCurrentIndex(indexOf(key), QItemSelectionModel::ClearAndSelect);
}

void EditableRows::startRename(const QString& key) {
    endRename(false);
    const QModelIndex index = indexOf(key);
    if (!index.isValid()) {
        return;
    }
    scrollTo(index);
    editedKey_ = key;
    editor_ = new QLineEdit(index.data().toString(), viewport());
    editor_->setAccessibleName(tr("New name"));
    setLook(editor_, "in-row");
    editor_->setGeometry(rowRect(index.row()).adjusted(gap + ui::iconSize + 3, 1, 0, -1));
    editor_->installEventFilter(this);
    editor_->selectAll();
    editor_->show();
    editor_->setFocus();
}

void EditableRows::endRename(bool keep) {
    QLineEdit* editor = std::exchange(editor_, nullptr);
    if (editor == nullptr) {
        return;
    }
    if (editor->hasFocus()) {
        setFocus();
    }
    editor->hide();
    editor->deleteLater();
    if (keep && editor->isModified()) {
        emit renamed(editedKey_, editor->text().trimmed());
    }
}

QRect EditableRows::badgeRect(int row, const QString& icon) const {
    constexpr int pitch = 18; // As RowDelegate paints them.
    const std::vector<Badge>& badges = rows().at(row).badges;
    const auto found = std::ranges::find(badges, icon, [](const Badge& badge) { return badge.glyph.name; });
    const QRect area = rowRect(row);
    const int left = area.right() + 1 - gap - (static_cast<int>(badges.end() - found) * pitch) + 2;
    return found == badges.end() ? QRect() : QRect(left, area.top(), pitch, area.height());
}

QAction* EditableRows::addCommand(const QString& text, const QString& icon, const QKeySequence& keys,
                                  const std::function<void()>& handler) {
    QAction* action = addAction(ui::icon({icon}), text, keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    connect(action, &QAction::triggered, this, handler);
    return action;
}

void EditableRows::mousePressEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    press_.reset();
    if (!index.isValid()) {
        return;
    }
    if (event->button() == Qt::LeftButton) {
        press_ = Press{rows().at(index.row()).key, badgeAt(event->pos()), event->pos()};
    }
    RowList::mousePressEvent(event);
}

void EditableRows::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() == Qt::NoButton) {
        RowList::mouseMoveEvent(event);
    } else if (press_ &&
               (dropRow_ || (event->pos() - press_->at).manhattanLength() >= QApplication::startDragDistance())) {
        dropRow_ = dropRowAt(event->pos());
        scrollTo(model()->index(*dropRow_, 0));
        viewport()->update();
    }
}

void EditableRows::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Press> press = std::exchange(press_, std::nullopt);
    if (const std::optional<int> row = std::exchange(dropRow_, std::nullopt); row && press) {
        viewport()->update();
        emit chosen(press->key);
        if (event->pos().x() >= 0 && event->pos().x() < viewport()->width()) {
            emit dropped(press->key, *row);
        }
        return;
    }
    RowList::mouseReleaseEvent(event);
    if (press && !press->badge.isEmpty()) {
        emit badgeClicked(press->key, press->badge);
    }
}

void EditableRows::contextMenuEvent(QContextMenuEvent* event) {
    const bool byMouse = event->reason() == QContextMenuEvent::Mouse;
    const QModelIndex index = byMouse ? indexAt(event->pos()) : currentIndex();
    const QPoint at = byMouse ? event->globalPos() : viewport()->mapToGlobal(visualRect(index).center());
    const int row = index.row();
    if (index.isValid()) {
        selectionModel()->setCurrentIndex(index, selectionModel()->isSelected(index)
                                                     ? QItemSelectionModel::NoUpdate
                                                     : QItemSelectionModel::ClearAndSelect);
        emit chosen(QString(rows().at(row).key));
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    emit menuRequested(row < std::ssize(rows()) ? row : -1, menu);
    if (menu->isEmpty()) {
        delete menu;
    } else {
        menu->popup(at);
    }
}

void EditableRows::paintEvent(QPaintEvent* event) {
    RowList::paintEvent(event);
    if (!dropRow_ || rows().empty()) {
        return;
    }
    const auto count = static_cast<int>(rows().size());
    const QRect area = rowRect(std::min(*dropRow_, count - 1));
    QPainter painter(viewport());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color(Tone::Accent), 2));
    if (dropsOnRows_ && *dropRow_ < count) {
        painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 6, 6);
    } else {
        const int y = *dropRow_ < count ? std::max(1, area.top()) : area.bottom();
        painter.drawLine(0, y, area.right(), y);
    }
}

bool EditableRows::eventFilter(QObject* watched, QEvent* event) {
    if (watched != editor_) {
        return RowList::eventFilter(watched, event);
    }
    if (event->type() == QEvent::FocusOut && static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason) {
        endRename(true);
    }
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Escape) {
        endRename(key != Qt::Key_Escape);
    }
    // The list must not take the editor's keys for a choice of another row.
    return key != 0 && (editor_ == nullptr || key == Qt::Key_Up || key == Qt::Key_Down);
}

QModelIndex EditableRows::indexOf(const QString& key) const {
    return model()->index(static_cast<int>(std::ranges::find(rows(), key, &Row::key) - rows().begin()), 0);
}

QRect EditableRows::rowRect(int row) const {
    const QModelIndex index = model()->index(row, 0);
    return visualRect(index).adjusted(indentOf(index), 0, 0, 0);
}

int EditableRows::indentOf(const QModelIndex& index) const {
    return depths_.value(rows().at(index.row()).key) * 2 * gap;
}

QString EditableRows::badgeAt(QPoint point) const {
    const int row = indexAt(point).row();
    for (const Badge& badge : rows().at(row).badges) {
        if (badgeRect(row, badge.glyph.name).contains(point)) {
            return badge.glyph.name;
        }
    }
    return {};
}

int EditableRows::dropRowAt(QPoint point) const {
    const QRect first = visualRect(model()->index(0, 0));
    const int height = std::max(1, first.height());
    const int row = (point.y() - first.top() + (dropsOnRows_ ? 0 : height / 2)) / height;
    return std::clamp(row, 0, static_cast<int>(rows().size()));
}

} // namespace millrace::ui
