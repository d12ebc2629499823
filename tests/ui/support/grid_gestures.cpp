#include "tests/ui/support/grid_gestures.h"

#include "ui/kit/grid/preview_grid.h"
#include "ui/kit/preview/preview_pane.h"

#include <QTest>
#include <QtWidgets>

namespace millrace::test {
namespace {

using Part = ui::ColumnHeader::Part;

ui::PreviewGrid& settledGrid(const TestWindow& window, const QString& name = "Preview") {
    const auto settled = [&] {
        const auto* pane = window.visible<ui::PreviewPane>();
        return pane != nullptr && pane->shown() != nullptr && window.visible<ui::PreviewGrid>(name) != nullptr;
    };
    if (!QTest::qWaitFor(settled, 20'000)) {
        throw Failure("No rows came: " + window.labels());
    }
    return *window.visible<ui::PreviewGrid>(name);
}

QPoint pointOf(ui::PreviewGrid& grid, const QString& name, Part part) {
    const int column = grid.positionOf(name);
    if (column < 0) {
        throw Failure("The grid has no column " + name);
    }
    grid.reveal(column);
    return grid.header().area(column, part).center();
}

void rightClick(QWidget* widget, QPoint at, const QStringList& path) {
    QTest::mouseClick(widget, Qt::RightButton, {}, at);
    QContextMenuEvent event(QContextMenuEvent::Mouse, at, widget->mapToGlobal(at)); // QTest sends none.
    TestWindow::chooseFromMenu([&] { QApplication::sendEvent(widget, &event); }, path);
}

} // namespace

void clickTab(const TestWindow& window, const QString& title) {
    auto* tabs = window.visible<QTabBar>("Ribbon");
    for (int tab = 0; tab < tabs->count(); ++tab) {
        if (tabs->tabText(tab) == title) {
            QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
        }
    }
}

void selectColumns(const TestWindow& window, const QStringList& names, const QString& grid) {
    ui::PreviewGrid& view = settledGrid(window, grid);
    for (const QString& name : names) {
        const Qt::KeyboardModifier modifier = name == names.front() ? Qt::NoModifier : Qt::ControlModifier;
        QTest::mouseClick(view.header().viewport(), Qt::LeftButton, modifier, pointOf(view, name, Part::Name));
    }
}

void clickHeading(const TestWindow& window, const QString& name, Part part) {
    ui::PreviewGrid& grid = settledGrid(window);
    QTest::mouseClick(grid.header().viewport(), Qt::LeftButton, {}, pointOf(grid, name, part));
}

void chooseForColumn(const TestWindow& window, const QString& name, const QStringList& path) {
    ui::PreviewGrid& grid = settledGrid(window);
    rightClick(grid.header().viewport(), pointOf(grid, name, Part::Name), path);
}

void chooseForCell(const TestWindow& window, int row, const QString& column, const QStringList& path) {
    ui::PreviewGrid& grid = settledGrid(window);
    rightClick(grid.viewport(), grid.visualRect(grid.model()->index(row, grid.positionOf(column))).center(), path);
}

QString rowsShown(const TestWindow& window) {
    return tableText(settledGrid(window).preview());
}

QString tableText(const Preview& preview) {
    QStringList cells;
    std::ranges::transform(preview.columns, std::back_inserter(cells), &PreviewColumn::name);
    for (const std::vector<PreviewCell>& row : preview.rows) {
        cells << "/";
        std::ranges::transform(row, std::back_inserter(cells), ui::shownText);
    }
    return cells.join(' ');
}

} // namespace millrace::test
