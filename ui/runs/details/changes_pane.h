#pragma once

#include "ui/runs/timeline/run_tables.h"

#include <QWidget>

class QPlainTextEdit;

namespace millrace::ui {

class TextTableView;

/// What differs between two runs: the time of each query, and the settings and M.
class ChangesPane : public QWidget {
public:
    ChangesPane();

    void present(const Timeline& timeline, const ComparisonPtr& comparison);
    TextTableView& queries() const { return *queries_; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void writeDifferences();

    TextTableView* queries_;
    TextTableView* steps_;
    QPlainTextEdit* differences_;
    ComparisonPtr comparison_;
};

} // namespace millrace::ui
