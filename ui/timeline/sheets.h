#pragma once

#include "model/runs/comparison.h"
#include "ui/theme/icons.h"
#include "ui/timeline/timeline.h"

#include <functional>

/// The tables of a run, for the window and for reports. A cell is worked out when it is asked for.
namespace millrace::ui {

struct Sheet {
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

enum EvaluationColumn : std::uint8_t {
    NameColumn,
    StatusColumn,
    StartColumn,
    WaitedColumn,
    DurationColumn,
    CpuColumn,
    RowsColumn,
    BytesColumn,
    RateColumn,
    EngineColumn,
    NoteColumn
};

/// A row for each evaluation, in the record's order.
Sheet evaluationSheet(const StudyPtr& study);

using ComparisonPtr = std::shared_ptr<const Comparison>;

/// A row for each query of the two runs, and one for each setting that differed.
Sheet queryChangesSheet(const Timeline& timeline, const ComparisonPtr& comparison);
Sheet settingChangesSheet(const Timeline& timeline, const ComparisonPtr& comparison);

} // namespace millrace::ui
