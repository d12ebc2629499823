#include "ui/sources/import/enter_data_model.h"

#include "model/transforms/field.h"
#include "ui/kit/theme/icons.h"

#include <QFont>

namespace millrace::ui {

void EnterDataModel::setCells(sources::Cells cells) {
    cells_ = std::move(cells);
    int width = 0;
    for (const QStringList& row : cells_) {
        width = std::max(width, int(row.size()));
    }
    if (width >= columns_) {
        beginInsertColumns({}, columns_, width);
        columns_ = width + 1;
        endInsertColumns();
    }
    if (const int height = int(cells_.size()); height >= rows_) {
        beginInsertRows({}, rows_, height);
        rows_ = height + 1;
        endInsertRows();
    }
    emit dataChanged(index(0, 0), index(rows_ - 1, columns_ - 1));
}

void EnterDataModel::setTypes(std::vector<sources::ColumnType> types) {
    types_ = std::move(types);
    emit headerDataChanged(Qt::Horizontal, 0, columns_ - 1);
}

int EnterDataModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : rows_;
}

int EnterDataModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : columns_;
}

QVariant EnterDataModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    const QString text = index.row() < std::ssize(cells_) ? cells_[index.row()].value(index.column()) : QString();
    if (role == Qt::EditRole || (role == Qt::DisplayRole && !text.isEmpty())) {
        return text;
    }
    if (index.row() > 0) {
        return {};
    }
    QFont heading;
    heading.setWeight(QFont::DemiBold);
    switch (role) {
    case Qt::DisplayRole:
        return "Column" + QString::number(index.column() + 1);
    case Qt::FontRole:
        return heading;
    case Qt::ForegroundRole:
        return color(text.isEmpty() ? Tone::Faint : Tone::Text);
    case Qt::BackgroundRole:
        return color(Tone::Window);
    default:
        return {};
    }
}

QVariant EnterDataModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Vertical) {
        return role == Qt::DisplayRole ? QVariant(section == 0 ? tr("Names") : QString::number(section)) : QVariant();
    }
    if (section < 0 || section >= std::ssize(types_)) {
        return role == Qt::DisplayRole ? QVariant(QString()) : QVariant();
    }
    switch (role) {
    case Qt::DisplayRole:
        return transforms::dataTypeNamed(types_[section].type).label;
    case Qt::DecorationRole:
        return icon({transforms::dataTypeNamed(types_[section].type).icon});
    case Qt::ToolTipRole:
        return tr("Click to change the type");
    default:
        return {};
    }
}

Qt::ItemFlags EnterDataModel::flags(const QModelIndex& index) const {
    return index.isValid() ? QAbstractTableModel::flags(index) | Qt::ItemIsEditable : Qt::NoItemFlags;
}

bool EnterDataModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || role != Qt::EditRole) {
        return false;
    }
    emit typed(index, value.toString());
    return true;
}

} // namespace millrace::ui
