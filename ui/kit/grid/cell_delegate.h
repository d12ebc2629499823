#pragma once

#include <QStyledItemDelegate>

namespace millrace::ui {

/// Paints a cell of a PreviewModel. The digits of numbers and dates are of one width, so that they line up.
class CellDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

} // namespace millrace::ui
