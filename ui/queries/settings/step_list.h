#pragma once

#include "ui/document/editing_session.h"
#include "ui/document/query_statuses.h"
#include "ui/kit/jobs/job.h"
#include "ui/queries/editable_rows.h"

namespace millrace::ui {

/// The applied steps of the selected query: how each runs, and the commands that edit them.
class StepList : public EditableRows {
    Q_OBJECT

public:
    StepList(EditingSession& session, const QueryStatuses& statuses);

    /// Finds out again which steps fold, and which block Fast Copy.
    void explain();

    /// Empty until that is known.
    const std::vector<StepExplanation>& explanations() const { return explanations_; }

    /// Whether it matters how the steps run: the source is big or on a server, Fast Copy is required, or the user asks.
    bool showsIndicators() const;

    /// The first red step, if there is one.
    const StepExplanation* fastCopyBlocker() const;

    /// Whether the steps before that one could run by Fast Copy as a query of their own.
    bool canSplit() const;
    void splitForFastCopy();

signals:
    void shown();

    /// A step was added for the user to write.
    void formulaWanted();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void addCommands();
    void follow();
    void showSteps();
    Row rowOf(const Step& step, bool withIndicators) const;
    void markError(std::vector<Row>& steps) const;
    void addMeasurements(std::vector<Row>& steps) const;
    void fillMenu(QMenu& menu);
    void press(const QString& step, const QString& badge);

    /// -1 while the expression after `in` is selected.
    int position() const;
    const StepExplanation* explanationOf(const QString& step) const;

    void openSettings();
    void showFolding();
    void rename(const QString& step, const QString& name);
    void insertAfter();
    void extractPrevious();
    void moveTo(int target);
    void remove(bool toTheEnd);

    EditingSession& session_;
    Document& document_;
    const QueryStatuses& statuses_;
    QString explainedQuery_;
    DataflowFiles explainedFiles_;
    std::vector<StepExplanation> explanations_;
    QHash<QString, std::size_t> forms_; ///< For each step that has a gear, its place among the session's forms.
    QHash<QString, QString> descriptions_;
    QAction* settings_ = nullptr;
    QAction* extract_ = nullptr;
    QAction* folding_ = nullptr;
    QAction* split_ = nullptr;
    QAction* up_ = nullptr;
    QAction* down_ = nullptr;
    QAction* remove_ = nullptr;
    QAction* removeRest_ = nullptr;
    Job job_;
};

} // namespace millrace::ui
