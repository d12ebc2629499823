#pragma once

#include "model/runs/advice/advice.h"
#include "ui/runs/timeline/timeline.h"

#include <QScrollArea>

class QBoxLayout;
class QLabel;
class QPushButton;

namespace millrace::ui {

class GlyphLabel;
class QueryTrend;
class RowList;

/// Beside the timeline: all that is known of the selected evaluation, and the advice on the run.
class InspectorPane : public QScrollArea {
    Q_OBJECT

public:
    InspectorPane();

    void showEvaluation(const TimelinePtr& timeline, int evaluation, const std::vector<RunPtr>& past);

    /// Only for a run of the open dataflow is it `editable`, and has buttons that change that.
    void showAdvice(const RunRecord& run, const std::vector<Advice>& advice, bool editable);

signals:
    void queryActivated(const QString& query);
    void stepActivated(const QString& query, const QString& step);
    void fixChosen(const millrace::Fix& fix);
    void fixTried(const millrace::Fix& fix);

private:
    QWidget* buildSelection();
    void showChecks();
    void showSteps();
    QWidget* cardOf(const Advice& advice, bool editable, bool canTry);

    QLabel* hint_;
    GlyphLabel* glyph_;
    QLabel* name_;
    QLabel* status_;
    QLabel* waits_;
    QLabel* error_;
    QLabel* factNames_;
    QLabel* factValues_;
    RowList* checks_;
    RowList* steps_;
    QLabel* sources_;
    QueryTrend* trend_;
    QPushButton* open_;
    QPushButton* sql_;
    QWidget* selection_;
    QLabel* noAdvice_;
    QBoxLayout* cards_;
    EvaluationRecord shown_;
    std::pair<std::vector<Advice>, bool> advised_;
};

} // namespace millrace::ui
