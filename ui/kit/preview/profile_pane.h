#pragma once

#include "ui/kit/preview/detail_pane.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QHash>

class QGridLayout;
class QListWidget;

namespace millrace::ui {

/// The statistics and commonest values of a column, over the first rows or the whole data set.
class ProfilePane : public DetailPane {
    Q_OBJECT

public:
    explicit ProfilePane(SharedPreviewer previewer);

    /// `preview` is that of `subject`.
    void present(const PreviewSubject& subject, const Preview& preview, int column);

    /// Drops what it knows of the whole data set, and stops finding it out.
    void forget();

signals:
    /// It needs to be presented again.
    void scopeChanged();

private:
    void showProfile(const ColumnProfile& profile);
    void setFigure(int place, const QString& name, const QString& value);

    SharedPreviewer previewer_;
    QAction* first_;
    QAction* whole_;
    QWidget* body_;
    QGridLayout* figures_;
    QListWidget* values_;
    QHash<int, ColumnProfile> known_; ///< Of the whole data set, by column.
};

} // namespace millrace::ui
