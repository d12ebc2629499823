#pragma once

#include "ui/kit/preview/detail_pane.h"
#include "ui/kit/preview/shared_previewer.h"

class QPlainTextEdit;

namespace millrace::ui {

class PreviewGrid;

/// All of one cell: its whole text, its error, or the contents of its table, list or record.
class CellDetail : public DetailPane {
    Q_OBJECT

public:
    explicit CellDetail(SharedPreviewer previewer);

    /// `preview` is that of `subject`.
    void present(const PreviewSubject& subject, const Preview& preview, int row, int column, bool drills);

signals:
    void causeRequested(const millrace::Location& location);
    void drillRequested(int row, int column);

private:
    void showError(const CellError& error);
    void showText(const QString& text);
    void offer(const QString& label, const std::function<void()>& action);

    SharedPreviewer previewer_;
    QPlainTextEdit* text_;
    PreviewGrid* contents_;
    QToolButton* button_;
    std::function<void()> action_;
};

} // namespace millrace::ui
