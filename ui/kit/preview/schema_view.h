#pragma once

#include "ui/kit/grid/text_table_view.h"

namespace millrace::ui {

class PreviewGrid;

/// The columns of a grid as a list. What is selected here is selected there, so the commands for columns apply.
class SchemaView : public TextTableView {
public:
    explicit SchemaView(PreviewGrid& grid);

    /// Takes what the grid shows now.
    void present();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void selectInGrid();

    PreviewGrid& grid_;
};

} // namespace millrace::ui
