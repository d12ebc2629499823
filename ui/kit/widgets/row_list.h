#pragma once

#include "ui/kit/theme/icons.h"

#include <QListView>
#include <QStyledItemDelegate>

#include <optional>
#include <vector>

namespace millrace::ui {

/// A mark at the end of a row, with its meaning in words.
struct Badge {
    Glyph glyph;
    QString meaning;

    bool operator==(const Badge&) const = default;
};

/// An entry of a side list: a query, a step, a run, a table.
struct Row {
    QString key;
    Glyph glyph;
    QString text;
    QString detail;   ///< A second line.
    QString trailing; ///< Text at the right edge.
    QString hint;
    std::vector<Badge> badges;
    std::optional<double> share; ///< From 0 to 1, as a small bar under the second line.

    /// The hint and the meaning of each badge, a line each.
    QString description() const;

    bool operator==(const Row&) const = default;
};

/// The item role that holds a Row.
inline constexpr int rowRole = Qt::UserRole;

class RowDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
};

/// A list that shows whatever rows it is given, and reports the user's choice by key.
class RowList : public QListView {
    Q_OBJECT

public:
    explicit RowList(const QString& name);

    const std::vector<Row>& rows() const;
    void setRows(std::vector<Row> rows);

    /// Does not count as a choice.
    void setCurrentKey(const QString& key);

signals:
    /// By a click, also on the current row, or from the keyboard.
    void chosen(const QString& key);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Model;

    void choose(const QModelIndex& index);

    Model* model_;
};

} // namespace millrace::ui
