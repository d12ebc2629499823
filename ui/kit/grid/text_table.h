#pragma once

#include "ui/kit/theme/icons.h"

#include <functional>
#include <limits>
#include <vector>

namespace millrace::ui {

/// A read-only table for a view or a report. A cell is worked out when it is asked for.
struct TextTable {
    struct Column {
        QString heading;
        int width = 0; ///< In units of the gap.
        bool numeric = false;
    };

    struct Cell {
        QString text;
        double number = -std::numeric_limits<double>::infinity(); ///< What a numeric column sorts by.
        Tone tone = Tone::Text;
        Glyph glyph;
    };

    std::vector<Column> columns;
    int rows = 0;
    std::function<Cell(int row, int column)> cell;
};

} // namespace millrace::ui
