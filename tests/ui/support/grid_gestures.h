#pragma once

#include "runtime/load/preview/preview.h"
#include "tests/ui/support/test_window.h"
#include "ui/kit/grid/column_header.h"

/// Working a grid with the mouse. Each waits for the preview of the last edit, and throws if it does not come.
namespace millrace::test {

void clickTab(const TestWindow& window, const QString& title);

/// Clicks the first heading, and Ctrl+clicks the rest.
void selectColumns(const TestWindow& window, const QStringList& names, const QString& grid = "Preview");
void clickHeading(const TestWindow& window, const QString& name, ui::ColumnHeader::Part part);

void chooseForColumn(const TestWindow& window, const QString& name, const QStringList& path);
void chooseForCell(const TestWindow& window, int row, const QString& column, const QStringList& path);

/// As "a b / 1 2 / 3 4".
QString tableText(const Preview& preview);
QString rowsShown(const TestWindow& window);

} // namespace millrace::test
