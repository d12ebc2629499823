#include "ui/kit/grid/preview_grid.h"

#include "ui/kit/grid/cell_delegate.h"
#include "ui/kit/grid/tab_separated.h"
#include "ui/kit/theme/icons.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolButton>

#include <numeric>

namespace millrace::ui {
namespace {

using Part = ColumnHeader::Part;

QStringList namesOf(const Preview& preview) {
    QStringList names;
    std::ranges::transform(preview.columns, std::back_inserter(names), &PreviewColumn::name);
    return names;
}

/// The rows or the columns that a selection touches, in order.
template <typename Edge>
std::vector<int> touched(const QItemSelection& selection, Edge first, Edge last) {
    std::vector<int> places;
    for (const QItemSelectionRange& range : selection) {
        for (int at = (range.*first)(); at <= (range.*last)(); ++at) {
            places.push_back(at);
        }
    }
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    return places;
}

} // namespace

PreviewGrid::PreviewGrid(const QString& accessibleName)
    : model_(new PreviewModel(this)), header_(new ColumnHeader(*model_, selected_)), corner_(new QToolButton(this)),
      rename_(new QLineEdit(header_->viewport())) {
    setAccessibleName(accessibleName);
    setHorizontalHeader(header_);
    setModel(model_);
    setItemDelegate(new CellDelegate(this));
    setTabKeyNavigation(false);
    setCornerButtonEnabled(false);
    setHorizontalScrollMode(ScrollPerPixel);
    QHeaderView* rows = verticalHeader();
    rows->setFont(smallFont());
    rows->setSectionResizeMode(QHeaderView::Fixed);
    rows->setDefaultSectionSize(3 * gap);
    rows->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    rows->setHighlightSections(false);
    rows->setMinimumWidth(5 * gap);

    corner_->setAccessibleName(tr("Table menu"));
    corner_->setToolTip(tr("Commands for the whole table"));
    corner_->setIcon(icon({"table-2"}));
    corner_->setFocusPolicy(Qt::TabFocus);
    setLook(corner_, "compact");
    rename_->setAccessibleName(tr("Column name"));
    setLook(rename_, "in-header");
    rename_->installEventFilter(this);
    rename_->hide();

    connect(corner_, &QToolButton::clicked, this,
            [this] { requestMenu({}, -1, corner_->mapToGlobal(corner_->rect().bottomLeft())); });
    // A scroll area drops the right clicks that its children pass on.
    for (QWidget* edge : std::initializer_list<QWidget*>{header_, rows, corner_}) {
        edge->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(edge, &QWidget::customContextMenuRequested, this, [this, edge](QPoint at) {
            requestMenu({}, edge == header_ ? header_->logicalIndexAt(at) : -1, edge->mapToGlobal(at));
        });
    }
    connect(header_, &ColumnHeader::picked, this, &PreviewGrid::pick);
    connect(header_, &ColumnHeader::buttonClicked, this, &PreviewGrid::pressButton);
    connect(header_, &ColumnHeader::nameDoubleClicked, this, &PreviewGrid::startRename);
    connect(header_, &ColumnHeader::droppedBefore, this, &PreviewGrid::moveSelectedBefore);
    connect(header_, &ColumnHeader::typeClicked, this,
            [this](int column) { emit typeMenuRequested(column, below(column, Part::Type)); });
    connect(header_, &QHeaderView::sectionResized, this, [this](int column, int /*from*/, int width) {
        if (!arranging_ && column < columnCount()) {
            chosenWidths_[nameOf(column)] = width;
        }
    });
    connect(this, &QTableView::activated, this, [this](const QModelIndex& index) {
        if (editing_ == Editing::All && cell(index).kind == PreviewCell::Kind::Structured) {
            emit drillRequested(index.row(), index.column());
        }
    });
}

void PreviewGrid::setPreview(Preview preview) {
    setPreview(share(std::move(preview)));
}

void PreviewGrid::setPreview(SharedPreview preview) {
    finishRename(false);
    const QStringList before = namesOf(this->preview());
    const QStringList after = namesOf(*preview);
    const QSet<QString> known(before.begin(), before.end());
    const QSet<QString> remaining(after.begin(), after.end());
    // A new name in the place of one that is gone is that column, renamed.
    const auto follow = [&](const QString& name) {
        const qsizetype at = remaining.contains(name) || before.size() != after.size() ? -1 : before.indexOf(name);
        return at >= 0 && !known.contains(after[at]) ? after[at] : name;
    };
    QStringList selected;
    std::ranges::transform(selected_, std::back_inserter(selected), follow);
    for (const QString& name : chosenWidths_.keys()) {
        chosenWidths_.insert(follow(name), chosenWidths_.value(name));
    }
    const qsizetype current = after.indexOf(follow(before.value(current_)));
    const QPoint scroll(horizontalScrollBar()->value(), verticalScrollBar()->value());
    {
        const QScopedValueRollback arranging(arranging_, true);
        model_->setPreview(std::move(preview));
        fitColumns();
    }
    updateGeometries();
    horizontalScrollBar()->setValue(scroll.x());
    verticalScrollBar()->setValue(scroll.y());
    anchor_ = current >= 0 ? static_cast<int>(current) : std::max(0, std::min(current_, columnCount() - 1));
    moveTo(anchor_);
    selectColumns(selected);
    askForMore();
}

void PreviewGrid::extend(SharedPreview preview) {
    if (namesOf(*preview) != namesOf(this->preview()) || preview->rows.size() <= this->preview().rows.size()) {
        setPreview(std::move(preview));
        return;
    }
    model_->extend(std::move(preview));
    if (wholeColumns_) {
        selectColumns(QStringList(selected_));
    }
}

void PreviewGrid::clear() {
    chosenWidths_.clear();
    setPreview(Preview());
}

void PreviewGrid::setEditing(Editing editing) {
    editing_ = editing;
    header_->setEditing(editing);
    updateGeometries();
}

void PreviewGrid::setShowsDistribution(bool shows) {
    header_->setShowsDistribution(shows);
}

int PreviewGrid::positionOf(const QString& name) const {
    const auto found = std::ranges::find(preview().columns, name, &PreviewColumn::name);
    return found == preview().columns.end() ? -1 : static_cast<int>(found - preview().columns.begin());
}

int PreviewGrid::lastAddedIn(const Preview& next) const {
    const bool grows = columnCount() > 0 && std::ssize(next.columns) > columnCount();
    int at = grows ? static_cast<int>(next.columns.size()) - 1 : -1;
    while (at >= 0 && positionOf(next.columns[at].name) >= 0) {
        --at;
    }
    return at;
}

QModelIndex PreviewGrid::abridgedCell() const {
    const QItemSelection selection = selectionModel()->selection();
    if (wholeColumns_ || selection.size() != 1 || selection.front().topLeft() != selection.front().bottomRight()) {
        return {};
    }
    const QModelIndex index = selection.front().topLeft();
    const PreviewCell& value = cell(index);
    const bool whole = value.kind != PreviewCell::Kind::Structured &&
                       (value.text.isEmpty() || shownText(value) == value.text) &&
                       sizeHintForIndex(index).width() <= columnWidth(index.column());
    return whole ? QModelIndex() : index;
}

/// Measures one cell a column, since measuring many would stall a wide table.
void PreviewGrid::fitColumns() {
    constexpr int sampled = 60;
    const int widest = (columnCount() <= 2 ? 70 : 40) * gap;
    for (int at = 0; at < columnCount(); ++at) {
        const auto lengthIn = [at](const std::vector<PreviewCell>& row) {
            return row[at].error ? 0 : row[at].text.size();
        };
        const auto first = preview().rows.begin();
        const auto longest =
            std::ranges::max_element(first, first + std::min(sampled, model_->rowCount()), {}, lengthIn);
        const int content = sizeHintForIndex(model_->index(static_cast<int>(longest - first), at)).width() + gap;
        setColumnWidth(at, chosenWidths_.value(nameOf(at), std::min(std::max(header_->widthFor(at), content), widest)));
    }
}

void PreviewGrid::selectColumns(const QStringList& names) {
    const QStringList all = namesOf(preview());
    const QSet<QString> wanted(names.begin(), names.end());
    const QSet<QString> present(all.begin(), all.end());
    QItemSelection selection;
    for (int first = 0, last = 0; first < all.size(); first = ++last) {
        if (wanted.contains(all[first])) {
            while (last + 1 < all.size() && wanted.contains(all[last + 1])) {
                ++last;
            }
            selection.select(model_->index(0, first), model_->index(model_->rowCount() - 1, last));
        }
    }
    {
        const QScopedValueRollback arranging(arranging_, true);
        selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    }
    QStringList found = names;
    found.removeIf([&](const QString& name) { return !present.contains(name); });
    found.removeDuplicates();
    setSelected(found, !found.isEmpty());
}

void PreviewGrid::setSelected(const QStringList& names, bool wholeColumns) {
    const bool sameWay = std::exchange(wholeColumns_, wholeColumns) == wholeColumns;
    if (std::exchange(selected_, names) != names || !sameWay) {
        header_->viewport()->update();
        emit columnsSelected();
    }
}

void PreviewGrid::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    if (arranging_) {
        viewport()->update();
        return;
    }
    QTableView::selectionChanged(selected, deselected);
    QStringList now;
    for (const int at :
         touched(selectionModel()->selection(), &QItemSelectionRange::left, &QItemSelectionRange::right)) {
        now << nameOf(at);
    }
    QStringList ordered = selected_;
    ordered.removeIf([&](const QString& name) { return !now.contains(name); });
    ordered += now;
    ordered.removeDuplicates();
    setSelected(ordered, false);
    emit cellSelected();
}

void PreviewGrid::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    if (arranging_) { // QTableView would scroll to it.
        viewport()->update();
        return;
    }
    if (current.isValid()) {
        anchor_ = current_ = current.column();
    }
    QTableView::currentChanged(current, previous);
}

void PreviewGrid::moveTo(int column) {
    const QScopedValueRollback arranging(arranging_, true);
    current_ = column;
    selectionModel()->setCurrentIndex(model_->index(std::max(0, rowAt(0)), column), QItemSelectionModel::NoUpdate);
}

void PreviewGrid::pick(int column, Qt::KeyboardModifiers modifiers) {
    QStringList names = modifiers.testFlag(Qt::ControlModifier) ? selected_ : QStringList();
    if (modifiers.testFlag(Qt::ShiftModifier)) {
        const int step = column < anchor_ ? -1 : 1;
        for (int at = anchor_; at != column + step; at += step) {
            names << nameOf(at);
        }
    } else {
        anchor_ = column;
        if (!names.removeOne(nameOf(column)) || !wholeColumns_) {
            names << nameOf(column);
        }
    }
    moveTo(column);
    setFocus();
    selectColumns(names);
}

void PreviewGrid::reveal(int column) {
    const int left = header_->sectionPosition(column);
    const int shift = left + columnWidth(column) - viewport()->width();
    horizontalScrollBar()->setValue(std::min(left, std::max(horizontalScrollBar()->value(), shift)));
}

void PreviewGrid::moveSelectedBefore(int column) {
    QStringList order = namesOf(preview());
    const auto moves = [this](const QString& name) { return selected_.contains(name); };
    std::stable_partition(order.begin(), order.begin() + column, std::not_fn(moves));
    std::stable_partition(order.begin() + column, order.end(), moves);
    if (order != namesOf(preview())) {
        emit columnsReordered(order);
    }
}

QPoint PreviewGrid::below(int column, Part part) const {
    return header_->viewport()->mapToGlobal(header_->area(column, part).bottomLeft() + QPoint(0, 2));
}

void PreviewGrid::pressButton(int column) {
    const bool expands = preview().columns.at(column).nested != PreviewColumn::Nested::None;
    emit(this->*(expands ? &PreviewGrid::expandRequested : &PreviewGrid::filterRequested))(column,
                                                                                           below(column, Part::Type));
}

void PreviewGrid::copySelection() {
    using Range = QItemSelectionRange;
    const QItemSelection selection = selectionModel()->selection();
    std::vector<int> rows = touched(selection, &Range::top, &Range::bottom);
    std::vector<int> columns = touched(selection, &Range::left, &Range::right);
    const bool everything = selection.isEmpty();
    if (everything) {
        rows.resize(model_->rowCount());
        columns.resize(columnCount());
        std::iota(rows.begin(), rows.end(), 0);
        std::iota(columns.begin(), columns.end(), 0);
    }
    QApplication::clipboard()->setText(tabSeparated(preview(), rows, columns, wholeColumns_ || everything));
}

void PreviewGrid::startRename(int column) {
    if (header_->editing() != Editing::All || column < 0 || column >= columnCount()) {
        return;
    }
    reveal(column);
    renamed_ = column;
    rename_->setGeometry(
        (header_->area(column, Part::Name) | header_->area(column, Part::Button)).adjusted(-3, 0, 0, 0));
    rename_->setText(nameOf(column));
    rename_->selectAll();
    rename_->show();
    rename_->setFocus();
}

void PreviewGrid::finishRename(bool accept) {
    const int column = std::exchange(renamed_, -1);
    if (column < 0) {
        return;
    }
    if (rename_->hasFocus()) {
        setFocus();
    }
    rename_->hide();
    if (accept && rename_->isModified() && !rename_->text().isEmpty() && rename_->text() != nameOf(column)) {
        emit columnRenamed(QString(nameOf(column)), rename_->text());
    }
}

bool PreviewGrid::eventFilter(QObject* watched, QEvent* event) {
    if (watched != rename_) {
        return QTableView::eventFilter(watched, event);
    }
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Escape) {
        finishRename(key != Qt::Key_Escape);
        return true;
    }
    if (event->type() == QEvent::FocusOut && static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason) {
        finishRename(true);
    }
    return false;
}

void PreviewGrid::scrollContentsBy(int dx, int dy) {
    QTableView::scrollContentsBy(dx, dy);
    if (dy < 0) {
        askForMore();
    }
}

void PreviewGrid::askForMore() {
    constexpr int rowsAhead = 30;
    if (preview().hasMore && verticalScrollBar()->value() + rowsAhead >= verticalScrollBar()->maximum()) {
        emit moreWanted();
    }
}

void PreviewGrid::updateGeometries() {
    QTableView::updateGeometries();
    corner_->setGeometry((verticalHeader()->width() - (3 * gap)) / 2, gap / 2, 3 * gap, 3 * gap);
    corner_->setVisible(editing_ == Editing::All && columnCount() > 0);
    corner_->raise();
}

/// A selected cell stays in view when a pane takes its place.
void PreviewGrid::resizeEvent(QResizeEvent* event) {
    const QRect current = visualRect(currentIndex());
    QTableView::resizeEvent(event);
    if (!wholeColumns_ && selectionModel()->hasSelection() && current.top() < event->oldSize().height() &&
        current.bottom() >= event->size().height()) {
        scrollTo(currentIndex());
    }
}

bool PreviewGrid::handleColumnKey(const QKeyEvent& event) {
    const Qt::KeyboardModifiers modifiers = event.modifiers() & ~Qt::KeypadModifier;
    const int key = event.key();
    const bool editable = header_->editing() == Editing::All;
    const bool alt = modifiers == Qt::AltModifier;
    const QHash<int, int> targets{
        {Qt::Key_Left, current_ - 1}, {Qt::Key_Right, current_ + 1}, {Qt::Key_Home, 0}, {Qt::Key_End, columnCount()}};
    const int target = std::clamp(targets.value(key, current_), 0, columnCount() - 1);

    if (event.matches(QKeySequence::SelectAll)) {
        selectColumns(namesOf(preview()));
    } else if (key == Qt::Key_Space && modifiers == Qt::ControlModifier) {
        pick(current_, wholeColumns_ ? modifiers : Qt::NoModifier);
    } else if (key == Qt::Key_F2) {
        startRename(current_);
    } else if (key == Qt::Key_Delete && editable && wholeColumns_) {
        emit removeRequested();
    } else if (key == Qt::Key_Down && alt && editable) {
        pick(current_, Qt::NoModifier);
        pressButton(current_);
    } else if (key == Qt::Key_Up && alt && header_->editing() != Editing::None) {
        emit typeMenuRequested(current_, below(current_, Part::Type));
    } else if (targets.contains(key) && alt && editable && !selected_.isEmpty()) {
        const auto [first, last] = std::ranges::minmax(selected_, {}, [this](auto& name) { return positionOf(name); });
        const int beside = key == Qt::Key_Left ? positionOf(first) - 1 : positionOf(last) + 2;
        const bool toEnd = key == Qt::Key_Home || key == Qt::Key_End;
        moveSelectedBefore(std::clamp(toEnd ? targets[key] : beside, 0, columnCount()));
    } else if (targets.contains(key) && (wholeColumns_ || model_->rowCount() == 0)) {
        if (modifiers == Qt::ControlModifier) {
            moveTo(target);
        } else {
            pick(target, modifiers);
        }
        reveal(target);
    } else {
        return false;
    }
    return true;
}

void PreviewGrid::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copySelection();
    } else if (columnCount() == 0 || !handleColumnKey(*event)) {
        QTableView::keyPressEvent(event);
        if (event->matches(QKeySequence::MoveToStartOfDocument) || event->matches(QKeySequence::MoveToEndOfDocument)) {
            selectionModel()->select(currentIndex(), QItemSelectionModel::ClearAndSelect); // As in a spreadsheet.
        }
    }
}

void PreviewGrid::contextMenuEvent(QContextMenuEvent* event) {
    if (event->reason() == QContextMenuEvent::Keyboard && columnCount() > 0) {
        const QModelIndex index = wholeColumns_ ? QModelIndex() : currentIndex();
        requestMenu(index, current_,
                    index.isValid() ? viewport()->mapToGlobal(visualRect(index).bottomLeft())
                                    : below(current_, Part::Type));
        return;
    }
    requestMenu(indexAt(event->pos()), columnAt(event->pos().x()), event->globalPos());
}

/// For a cell if there is one, else for a column if there is one, else for the table.
void PreviewGrid::requestMenu(const QModelIndex& index, int column, QPoint at) {
    if (index.isValid()) {
        if (wholeColumns_ || !selectionModel()->isSelected(index)) {
            selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
        }
    } else if (column < 0) {
        selectColumns({});
    } else if (!wholeColumns_ || !selected_.contains(nameOf(column))) {
        pick(column, Qt::NoModifier);
    }
    if (editing_ != Editing::All) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addAction(icon({"copy"}), tr("Copy"), this, &PreviewGrid::copySelection);
        menu->popup(at);
    } else if (index.isValid()) {
        emit cellMenuRequested(index.row(), column, at);
    } else {
        emit(this->*(column < 0 ? &PreviewGrid::tableMenuRequested : &PreviewGrid::columnMenuRequested))(at);
    }
}

} // namespace millrace::ui
