#pragma once

#include "runtime/load/partitions/overview.h"
#include "ui/document/document.h"
#include "ui/kit/jobs/job.h"
#include "ui/kit/preview/shared_previewer.h"

#include <QStackedWidget>

class QLabel;

namespace millrace::ui {

class Notice;
class RowCountChart;

/// The rows that a query's partitions would have, with settings that are still being chosen.
class RowCountPane : public QStackedWidget {
public:
    /// `edited` gives the dataflow with those settings, or throws a Failure that says what they lack.
    RowCountPane(SharedPreviewer previewer, QString query, std::function<Dataflow()> edited);

    /// Counts again, once the settings have stopped changing.
    void recount();

    /// Is told how many partitions each count has found.
    std::function<void(size_t)> onCounted;

private:
    void count();
    void showRowCounts(const std::vector<partitions::RowCount>& rowCounts);
    void showProblem(const Failure& failure);

    SharedPreviewer previewer_;
    QString query_;
    std::function<Dataflow()> edited_;
    Notice* notice_;
    QLabel* summary_;
    RowCountChart* chart_;
    QTimer debounceTimer_;
    Job job_;
};

/// Reads which of the selected query's columns can divide it, and hands them to `open`.
void withKeyColumns(const Document& document, const SharedPreviewer& previewer, QWidget* parent, const QString& title,
                    const std::function<void(const partitions::KeyColumns&)>& open);

} // namespace millrace::ui
