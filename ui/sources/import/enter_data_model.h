#pragma once

#include "model/sources/entered.h"
#include "model/sources/import.h"

#include <QAbstractTableModel>

namespace millrace::ui {

/// The cells of Enter data, with the names in the first row. It always has room for one more row and column.
class EnterDataModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    const sources::Cells& cells() const { return cells_; }
    void setCells(sources::Cells cells);

    /// Shown in the headings, by position.
    void setTypes(std::vector<sources::ColumnType> types);
    const std::vector<sources::ColumnType>& types() const { return types_; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    /// The user typed in a cell. Nothing has changed yet.
    void typed(const QModelIndex& index, const QString& text);

private:
    sources::Cells cells_;
    std::vector<sources::ColumnType> types_;
    int rows_ = 12;
    int columns_ = 5;
};

} // namespace millrace::ui
