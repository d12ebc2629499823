#pragma once

#include "runtime/load/preview/preview.h"
#include "ui/kit/theme/icons.h"

#include <QAbstractTableModel>

namespace millrace::ui {

/// The icon of a column type as M spells it.
Glyph typeGlyph(const QString& type);

/// A preview that is freed on a worker, since freeing a million cells would stall the window.
using SharedPreview = std::shared_ptr<const Preview>;
SharedPreview share(Preview preview);

/// The words that stand for a cell, on one line. A fraction has 15 digits, beyond which a double has only noise.
QString shownText(const PreviewCell& cell);
QFont fontOf(const PreviewCell& cell);

/// "5 columns, 1,000+ rows".
QString summaryOf(const Preview& preview);

/// "1,000 rows: 990 valid (99%), 10 empty (1%), 0 errors", and the distinct count on a second line.
QString qualityText(const ColumnProfile& profile);

/// "12%". Never rounded to 0% or 100%.
QString shareText(qint64 part, qint64 whole);

/// A preview as a grid. Null, empty text and errors differ from data in their words, slant and colour.
class PreviewModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    const Preview& preview() const { return *preview_; }
    void setPreview(SharedPreview preview);

    /// Takes a longer preview of the same columns, and leaves the selection alone.
    void extend(SharedPreview preview);

    const PreviewCell& cell(const QModelIndex& index) const;

    void setShowsWhitespace(bool shows);

    /// Tints the columns that a step has added, and the cells that it has altered.
    void setChanges(const StepChanges& changes);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString textAt(const QModelIndex& index) const;
    void repaintAll();

    bool showsWhitespace_ = false;
    QStringList addedColumns_;
    QHash<QString, QSet<int>> alteredRows_;
    SharedPreview preview_ = std::make_shared<Preview>();
};

} // namespace millrace::ui
