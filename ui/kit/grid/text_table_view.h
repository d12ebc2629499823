#pragma once

#include "ui/kit/grid/text_table.h"

#include <QTableView>

namespace millrace::ui {

/// Shows a TextTable, and sorts it by a click on a heading. Rows go by their positions in the TextTable, however they
/// are sorted; -1 is none.
class TextTableView : public QTableView {
    Q_OBJECT

public:
    explicit TextTableView(const QString& name);

    /// The selection stays while the number of rows does.
    void setTable(const TextTable& table);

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
