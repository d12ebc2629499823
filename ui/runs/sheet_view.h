#pragma once

#include "ui/timeline/sheets.h"

#include <QTableView>

namespace millrace::ui {

/// A sheet as a table that sorts by a click on a heading. Rows go by their positions in the sheet, however they are
/// sorted; -1 is none.
class SheetView : public QTableView {
    Q_OBJECT

public:
    explicit SheetView(const QString& name);

    /// The selection stays while the number of rows does.
    void setSheet(const Sheet& sheet);

    /// Shows only the rows whose first cell has this text in it.
    void setFilter(const QString& text);

    /// Does not count as a choice.
    void setCurrentRow(int row);

    std::vector<int> selectedRows() const;

signals:
    void rowChosen(int row);
    void rowActivated(int row);

private:
    class Model;

    Model* model_;
    int current_ = -1;
    bool quiet_ = false;
};

} // namespace millrace::ui
