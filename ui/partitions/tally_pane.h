#pragma once

#include "runtime/partitions/overview.h"
#include "ui/editor/workbench.h"
#include "ui/shell/job.h"

#include <QStackedWidget>

class QLabel;

namespace millrace::ui {

class Notice;
class TallyChart;

/// The rows that a query's partitions would have, with settings that are still being chosen.
class TallyPane : public QStackedWidget {
public:
    /// `edited` gives the dataflow with those settings, or throws a Failure that says what they lack.
    TallyPane(SharedPreviewer previewer, QString query, std::function<Dataflow()> edited);

    /// Counts again, once the settings have stopped changing.
    void recount();

private:
    void count();
    void showTallies(const std::vector<partitions::Tally>& tallies);
    void showProblem(const Failure& failure);

    SharedPreviewer previewer_;
    QString query_;
    std::function<Dataflow()> edited_;
    Notice* notice_;
    QLabel* summary_;
    TallyChart* chart_;
    QTimer pause_;
    Job job_;
};

/// Reads which of the selected query's columns can divide it, and hands them to `open`.
void withKeyColumns(const Document& document, const SharedPreviewer& previewer, QWidget* parent, const QString& title,
                    const std::function<void(const partitions::KeyColumns&)>& open);

} // namespace millrace::ui
