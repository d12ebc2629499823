#include "ui/kit/preview/schema_view.h"

#include "model/transforms/field.h"
#include "model/wording.h"
#include "ui/kit/grid/preview_grid.h"

#include <QKeyEvent>

namespace millrace::ui {

SchemaView::SchemaView(PreviewGrid& grid) : TextTableView(tr("Schema")), grid_(grid) {
    setSelectionMode(ExtendedSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (hasFocus()) {
            selectInGrid();
        }
    });
}

void SchemaView::present() {
    const Preview& preview = grid_.preview();
    std::vector<std::vector<TextTable::Cell>> cells;
    for (const PreviewColumn& column : preview.columns) {
        const auto count = [](qint64 number, Tone tone = Tone::Text) {
            return TextTable::Cell{countText(number), double(number), tone};
        };
        const transforms::DataType& type = transforms::dataTypeNamed(column.type);
        const ColumnProfile& profile = column.profile;
        cells.push_back({{.text = column.name, .glyph = typeGlyph(column.type)},
                         {type.name == column.type ? type.label : capitalized(column.type)},
                         count(std::ssize(cells) + 1, Tone::Muted),
                         count(profile.valid()),
                         count(profile.empty),
                         count(profile.errors, profile.errors > 0 ? Tone::Danger : Tone::Text),
                         count(profile.distinct),
                         {profile.commonest.empty() ? QString() : shownText(profile.commonest.front().value)}});
    }
    clearSelection();
    setTable({{{tr("Column"), 26},
               {tr("Type"), 16},
               {tr("Position"), 9, true},
               {tr("Valid"), 8, true},
               {tr("Empty"), 8, true},
               {tr("Errors"), 8, true},
               {tr("Distinct"), 9, true},
               {tr("Commonest value"), 16}},
              int(cells.size()),
              [cells](int row, int column) { return cells.at(row).at(column); }});
    if (isVisible()) {
        selectInGrid();
    }
}

void SchemaView::selectInGrid() {
    QStringList names;
    for (const int row : selectedRows()) {
        names << grid_.preview().columns.at(row).name;
    }
    grid_.selectColumns(names);
}

void SchemaView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Delete && !selectedRows().empty()) {
        emit grid_.removeRequested();
    } else {
        TextTableView::keyPressEvent(event);
    }
}

void SchemaView::contextMenuEvent(QContextMenuEvent* event) {
    if (!selectedRows().empty()) {
        selectInGrid();
        emit grid_.columnMenuRequested(event->globalPos());
    }
}

} // namespace millrace::ui
