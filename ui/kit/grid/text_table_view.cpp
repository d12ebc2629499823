#include "ui/kit/grid/text_table_view.h"

#include "ui/kit/widgets/labels.h"
#include "ui/kit/widgets/table_style.h"

#include <QCollator>
#include <QHeaderView>
#include <QScopedValueRollback>

namespace millrace::ui {

class TextTableView::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : int(order.size()); }
    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : int(table.columns.size());
    }

    QVariant data(const QModelIndex& index, int role) const override {
        const auto cell = [&] { return table.cell(order.at(index.row()), index.column()); };
        switch (index.isValid() ? role : -1) {
        case Qt::DisplayRole:
            return cell().text;
        case Qt::DecorationRole:
            return cell().glyph.name.isEmpty() ? QVariant() : icon(cell().glyph);
        case Qt::ToolTipRole:
            return cell().text.size() > 20 ? plainToolTip(cell().text) : QVariant();
        case Qt::TextAlignmentRole:
            return headerData(index.column(), Qt::Horizontal, role);
        case Qt::ForegroundRole:
            return color(cell().tone);
        default:
            return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation == Qt::Vertical || section < 0 || section >= columnCount()) {
            return {};
        }
        const TextTable::Column& column = table.columns[section];
        if (role == Qt::TextAlignmentRole) {
            return int(Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft));
        }
        const QString arrow = section != sortedBy_ ? "" : direction_ == Qt::AscendingOrder ? " ↑" : " ↓";
        return role == Qt::DisplayRole ? column.heading + arrow : QVariant();
    }

    void sort(int column, Qt::SortOrder direction) override {
        sortedBy_ = column;
        direction_ = direction;
        present(table);
    }

    void present(const TextTable& next) {
        std::vector<int> rows = orderOf(next);
        const bool same = rows.size() == order.size() && next.columns.size() == table.columns.size();
        if (!same) {
            beginResetModel();
        }
        table = next;
        order = std::move(rows);
        if (!same) {
            endResetModel();
        } else if (!order.empty()) {
            emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
            emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
        }
    }

    TextTable table;
    QString filter;
    std::vector<int> order;

private:
    std::vector<int> orderOf(const TextTable& next) const {
        const bool sorts = sortedBy_ >= 0 && std::cmp_less(sortedBy_, next.columns.size());
        std::vector<int> rows;
        std::vector<TextTable::Cell> keys(sorts ? next.rows : 0);
        for (int row = 0; row < next.rows; ++row) {
            if (filter.isEmpty() || next.cell(row, 0).text.contains(filter, Qt::CaseInsensitive)) {
                rows.push_back(row);
            }
            if (sorts) {
                keys[row] = next.cell(row, sortedBy_);
            }
        }
        if (sorts) {
            QCollator collator(QLocale::English);
            collator.setNumericMode(true);
            const bool numeric = next.columns[sortedBy_].numeric;
            std::ranges::stable_sort(rows, [&](int first, int second) {
                const TextTable::Cell& left = keys[direction_ == Qt::AscendingOrder ? first : second];
                const TextTable::Cell& right = keys[direction_ == Qt::AscendingOrder ? second : first];
                return numeric ? left.number < right.number : collator(left.text, right.text);
            });
        }
        return rows;
    }

    int sortedBy_ = -1;
    Qt::SortOrder direction_ = Qt::AscendingOrder;
};

TextTableView::TextTableView(const QString& name) : model_(new Model(this)) {
    styleAsTable(*this, name);
    setModel(model_);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    verticalHeader()->hide();
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    horizontalHeader()->setSortIndicatorShown(false);
    connect(
        horizontalHeader(), &QHeaderView::sortIndicatorChanged, this,
        [this] {
            selectionModel()->clear(); // Other rows now stand in the selected places.
            setCurrentRow(current_);
        },
        Qt::QueuedConnection);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (!quiet_ && index.isValid()) {
            current_ = model_->order.at(index.row());
            emit rowChosen(current_);
        }
    });
    connect(this, &QTableView::activated, this,
            [this](const QModelIndex& index) { emit rowActivated(model_->order.at(index.row())); });
}

void TextTableView::setTable(const TextTable& table) {
    const bool first = model_->table.columns.empty();
    current_ = table.rows == model_->table.rows ? current_ : -1;
    model_->present(table);
    for (int column = 0; first && column < std::ssize(table.columns); ++column) {
        setColumnWidth(column, table.columns[column].width * gap);
    }
    setCurrentRow(current_);
}

void TextTableView::setFilter(const QString& text) {
    model_->filter = text;
    setTable(model_->table);
}

std::vector<int> TextTableView::selectedRows() const {
    std::vector<int> rows;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        rows.push_back(model_->order.at(index.row()));
    }
    return rows;
}

void TextTableView::setCurrentRow(int row) {
    const QScopedValueRollback silence(quiet_, true);
    current_ = row;
    const int place = int(std::ranges::find(model_->order, row) - model_->order.begin());
    if (const QModelIndex index = model_->index(place, 0); index.row() != currentIndex().row()) {
        setCurrentIndex(index);
    }
}

} // namespace millrace::ui
